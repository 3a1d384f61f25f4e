//go:build integration

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
	"dogged/workflows"
)

const smallDiskSize = 64 << 20

// onASmallDisk runs a test again in a mount namespace of its own, which has a small tmpfs.
func onASmallDisk(t *testing.T, test func(disk string)) {
	const variable = "SMALL_DISK"
	if disk := os.Getenv(variable); disk != "" {
		test(disk)
		return
	}
	t.Parallel()
	disk := t.TempDir()
	cmd := exec.Command("bwrap", "--dev-bind", "/", "/", "--size", strconv.Itoa(smallDiskSize), "--tmpfs", disk, os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"="+disk)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// needsRoom waits for the disk to fill, and then fails unless it can write to the worktree and its log.
const needsRoom = `{ touch $SCRATCH/begun-$DOGGED_TASK_ID; until [ -e $SCRATCH/full ]; do sleep 0.05; done
seq 100000 >numbers && cat numbers; }`

func TestFullDiskUnderTheRepository(t *testing.T) {
	onASmallDisk(t, func(disk string) {
		r := rig.Bare(t, "unused")
		r.Dir = filepath.Join(disk, "repository")
		gittest.Init(t, r.Dir, gittest.Files{".gitignore": "dogged.yaml\n"})
		outlastAFullDisk(r, disk, func() {
			assert.Contains(t, r.Expect(1, "add", "One more").Stderr, "disk is full")
		})
	})
}

func TestFullDiskUnderTheWorktrees(t *testing.T) {
	onASmallDisk(t, func(disk string) {
		r := rig.New(t, gittest.Files{".gitignore": "dogged.yaml\n"})
		r.Env = append(r.Env, "XDG_STATE_HOME="+disk)
		outlastAFullDisk(r, disk, func() {})
	})
}

// outlastAFullDisk fills the disk under an agent, a check and a setup, while a fourth task waits to start.
func outlastAFullDisk(r *rig.Rig, disk string, meanwhile func()) {
	r.Configure("on attempt && [ $DOGGED_TASK_ID = agent ] && { "+needsRoom+" || exit 1; }\n"+rig.Fixes, "concurrency: 3")
	r.WriteScratch("room.sh", needsRoom)
	up := r.Up()
	ids := queueFile(r, `
- {id: agent, goal: Work, checks: [test -f done]}
- {id: check, goal: Check, checks: [test -f done && sh $SCRATCH/room.sh]}
- {id: setup, goal: Set up, checks: [test -f done], setup: sh $SCRATCH/room.sh}
- {id: later, goal: Wait, checks: [test -f done]}`)
	r.Until("all to begin", func() bool { return r.Touched("begun-agent") && r.Touched("begun-check") && r.Touched("begun-setup") })

	filler := filepath.Join(disk, "filler")
	require.ErrorIs(r.T, os.WriteFile(filler, make([]byte, smallDiskSize), 0o600), syscall.ENOSPC)
	r.Touch("full")
	r.Until("up to say so", func() bool { return strings.Contains(up.Output().Stderr, "the disk is full") })
	assert.Contains(r.T, r.Must("status").Stderr, "the disk is full")
	meanwhile()
	time.Sleep(3 * workflows.CrashTimeout) // for retries to be used up, and timeouts to strike
	require.NoError(r.T, os.Remove(filler))

	for _, id := range ids {
		assert.Equal(r.T, []policy.Verdict{"complete"}, verdictsOf(r.Await(id, policy.Complete).Attempts), id)
	}
	assert.Len(r.T, callsFor(r, "agent", "attempt"), 2, "no agent starts on a full disk")
	assert.Len(r.T, callsFor(r, "check", "attempt"), 1)
	assert.Less(r.T, strings.Count(up.Output().Stderr, "\n"), 20, up.Output().Stderr)
}
