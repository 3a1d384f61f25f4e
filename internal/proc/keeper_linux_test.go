package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDaemonDiesWithTheCommand(t *testing.T) {
	f := newFixture(t)
	released := f.tether()
	exit := f.run(f.spec(holdTether + `("$SELF" setsid ': >go; exec sleep 600' &); ` + awaitGo))
	assert.Equal(t, Exited, exit.Ending)
	assert.True(t, released())
}

func TestKilledKeeperTakesTheCommandWithIt(t *testing.T) {
	f := newFixture(t)
	released := f.tether()
	spec := f.spec(holdTether + "sleep 600 & echo $PPID >keeper; " + awaitGo + "echo ready; wait")
	f.start(spec)
	keeper := f.pid("keeper")
	f.sayGo()
	f.eventually(func() bool { return f.read(spec.Dir, StdoutFile) != "" })
	require.NoError(t, syscall.Kill(keeper, syscall.SIGKILL))
	f.eventually(released)
}

func TestKeeperIsNamedApart(t *testing.T) {
	f := newFixture(t)
	pid := strconv.Itoa(f.keeperPID())
	assert.Equal(t, "run-keeper\n", f.read("/proc", pid, "comm"))
	assert.NotContains(t, f.read("/proc", pid, "cmdline"), filepath.Base(f.self()))
}

func TestInheritedFilesDoNotReachTheCommand(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("ls /proc/$$/fd; true")
	file, err := os.Open(os.DevNull)
	require.NoError(t, err)
	defer file.Close()
	parent := f.parentCommand(f.self(), spec)
	parent.ExtraFiles = []*os.File{file, file, file, file}
	require.NoError(t, parent.Run())
	assert.Equal(t, "0\n1\n2\n", f.read(spec.Dir, StdoutFile))
}

func TestKeeperStartsAfterTheExecutableIsRemoved(t *testing.T) {
	f := newFixture(t)
	path := filepath.Join(f.work, "old-version")
	require.NoError(t, exec.Command("cp", f.self(), path).Run())
	spec := f.spec("echo ran")
	// The lock holds the parent back until its executable is gone.
	unlock, err := lockFolder(spec.Dir)
	require.NoError(t, err)
	parent := f.parentCommand(path, spec)
	require.NoError(t, parent.Start())
	require.NoError(t, os.Remove(path))
	unlock()
	require.NoError(t, parent.Wait())
	assert.Equal(t, "ran\n", f.read(spec.Dir, StdoutFile))
}
