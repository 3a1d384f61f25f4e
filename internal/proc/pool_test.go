package proc

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeeperIsReusedUntilClose(t *testing.T) {
	f := newFixture(t)
	pid := f.keeperPID()
	assert.Equal(t, pid, f.keeperPID())
	f.pool.Close()
	f.awaitDeath(pid)
}

func TestDeadIdleKeeperIsReplaced(t *testing.T) {
	f := newFixture(t)
	pid := f.keeperPID()
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	f.awaitDeath(pid)
	assert.NotEqual(t, pid, f.keeperPID())
}

func TestIdleKeeperExpires(t *testing.T) {
	f := newFixture(t)
	f.pool.idleLifetime = time.Millisecond
	f.awaitDeath(f.keeperPID())
}

func TestIdleKeepersAreBounded(t *testing.T) {
	f := newFixture(t)
	var runs []*Run
	for range maxIdle + 2 {
		runs = append(runs, f.start(f.spec("sleep 600")))
	}
	require.NoError(t, Interrupt(f.runs))
	for _, run := range runs {
		assert.Equal(t, Interrupted, f.wait(run).Ending)
	}
	assert.Len(t, f.pool.idle, maxIdle)
}

func TestJailKeyChangesWhenAFileIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	jail := []string{"bwrap", "--ro-bind", path, path}
	before := jailKey(jail)
	require.NoError(t, os.WriteFile(path, []byte("edited in place"), 0o600))
	assert.Equal(t, before, jailKey(jail))
	require.NoError(t, os.WriteFile(path+".new", nil, 0o600))
	require.NoError(t, os.Rename(path+".new", path))
	assert.NotEqual(t, before, jailKey(jail))
}
