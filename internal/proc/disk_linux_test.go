//go:build integration

package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFullDisk(t *testing.T) {
	f := newFixture(t)
	disk := os.Getenv("SMALL_DISK")
	if disk == "" {
		cmd := exec.Command("bwrap", "--dev-bind", "/", "/", "--size", "16777216", "--tmpfs", f.work, f.self(), "-test.run=^TestFullDisk$")
		cmd.Env = append(os.Environ(), "SMALL_DISK="+f.work)
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	f.runs, f.work = disk, disk
	spec := f.spec("[ -e go ] || { : >go; cat /dev/zero >filler 2>&-; }; echo result")
	exit := f.run(spec)
	assert.Equal(t, Lost, exit.Ending)
	assert.Contains(t, exit.Detail, "no space left")

	_, err := f.pool.Start(spec)
	require.ErrorIs(t, err, syscall.ENOSPC)
	require.ErrorContains(t, err, "the disk is full")

	require.NoError(t, os.Remove(filepath.Join(disk, "filler")))
	assert.Equal(t, Exited, f.run(spec).Ending)
	assert.Equal(t, "result\n", f.read(spec.Dir, StdoutFile))
}
