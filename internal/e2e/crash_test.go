package e2e

import (
	"os"
	"path/filepath"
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

// waitsInItsSecondIteration is an agent that leaves a checkpoint, and then says where it works and waits.
const waitsInItsSecondIteration = `on attempt && [ $DOGGED_ITERATION = 1 ] && echo kept >first && exit
on attempt && { pwd; git rev-parse --absolute-git-dir; } >$SCRATCH/where.new && mv $SCRATCH/where.new $SCRATCH/where && await go
` + rig.Fixes

var runTwoSteps = []string{"run", "Take two steps", "--id=steps", "--check=test -f done -a -f first"}

func startTwoSteps(r *rig.Rig) (run *rig.Process, worktree, gitDir string) {
	run = r.Start(runTwoSteps...)
	r.Until("the second iteration", func() bool { return r.Touched("where") })
	where := r.Lines("where")
	return run, where[0], where[1]
}

func assertTookTwoSteps(r *rig.Rig) {
	r.T.Helper()
	shown := r.Show("steps")
	assert.Equal(r.T, policy.Complete, shown.State)
	assert.Equal(r.T, []policy.Verdict{"progress", "complete"}, verdictsOf(shown.Attempts))
}

func TestSuspensionRepeatsNothing(t *testing.T) {
	for name, agentEndsMeanwhile := range map[string]bool{"agent ends meanwhile": true, "agent goes on": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, waitsInItsSecondIteration)
			run, _, _ := startTwoSteps(r)

			require.NoError(t, run.Signal(syscall.SIGSTOP))
			if agentEndsMeanwhile {
				r.Touch("go")
			}
			time.Sleep(2 * workflows.CrashTimeout)
			require.NoError(t, run.Signal(syscall.SIGCONT))
			time.Sleep(workflows.CrashTimeout / 2) // for the timeouts to strike
			r.Touch("go")

			assert.Zero(t, run.Wait().Code)
			assertTookTwoSteps(r)
			assert.Equal(t, []string{"attempt", "attempt", "review", "report"}, stepsOf(r.Calls()))
		})
	}
}

func TestRunResumesAfterDamage(t *testing.T) {
	damages := map[string]func(r *rig.Rig, worktree, gitDir string){
		"stale git locks": func(r *rig.Rig, _, gitDir string) {
			gittest.Write(r.T, gitDir, gittest.Files{"index.lock": "", "HEAD.lock": ""})
			r.Write(".git/refs/heads/dogged/steps.lock", "")
		},
		"deleted worktree": func(r *rig.Rig, worktree, _ string) { require.NoError(r.T, os.RemoveAll(worktree)) },
		"pruned worktree": func(r *rig.Rig, worktree, _ string) {
			r.Git("worktree", "remove", "--force", "--force", worktree)
		},
		"moved workspace": func(r *rig.Rig, _, _ string) {
			require.NoError(r.T, os.Rename(r.Dir, r.Dir+" moved"))
			r.Dir += " moved"
		},
		"lost Temporal database": func(r *rig.Rig, _, _ string) {
			require.Zero(r.T, r.Shell("rm .dogged/state/temporal.db*").Code)
		},
	}
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, waitsInItsSecondIteration)
			run, worktree, gitDir := startTwoSteps(r)
			run.Interrupt()

			damage(r, worktree, gitDir)
			r.Touch("go")

			r.Must(runTwoSteps...)
			assertTookTwoSteps(r)
		})
	}
}

func TestWorktreeDeletedUnderARunningAgentIsMadeAgain(t *testing.T) {
	r := newRig(t, waitsInItsSecondIteration)
	run, worktree, _ := startTwoSteps(r)

	require.NoError(t, os.RemoveAll(worktree))
	r.Touch("go")

	assert.Zero(t, run.Wait().Code, run.Output().Stderr)
	assert.Equal(t, "kept", r.Git("show", "dogged/steps:first"))
}

func TestHalfMadeDatabasesAreMadeAgain(t *testing.T) {
	r := newRig(t, rig.Fixes)
	gittest.Write(t, filepath.Join(r.Dir, ".dogged", "state"), gittest.Files{
		"ledger.db": "", "temporal.db.new": "SQLite format 3\x00" + strings.Repeat("half", 2000), "host.json": `{"mode": "up", "pi`,
	})
	r.Must("run", "Make done", checkDone)
}

// BenchmarkRunAfterACrash times a whole `dogged run` that finds its agent finished, and has the
// checks, the review and the report left to do.
func BenchmarkRunAfterACrash(b *testing.B) {
	for range b.N {
		b.StopTimer()
		r := rig.New(b, gittest.Files{".gitignore": "dogged.yaml\n"})
		r.Configure(waitsInItsSecondIteration)
		run, _, _ := startTwoSteps(r)
		run.Crash()
		r.Touch("go")
		b.StartTimer()
		r.Must(runTwoSteps...)
	}
}

func TestAnAgentThatAlwaysLosesItsRunIsNotRunAllNight(t *testing.T) {
	r := newRig(t, `on attempt && kill -9 $PPID`, "sandbox: off")
	assert.Contains(t, r.Expect(1, "run", "lose", "--id=lose", checkDone).Stdout, "lost")
	assert.Len(t, r.Calls("attempt"), 3)
	assert.Zero(t, r.Show("lose").Iterations)
}
