package e2e

import (
	"errors"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/testkit/rig"
)

// growsATree is an agent that, the first time in each task, starts a child and a daemon that ignores
// SIGTERM, and hangs. A task named repair does so in its repair. All hold the task's pipe open.
const growsATree = `on review && [ $DOGGED_TASK_ID = repair ] && [ ! -e mended ] &&
	reply '{"verdict": "reject", "findings": [{"id": "F1", "severity": "major", "summary": "Mend it."}]}'
[ $DOGGED_TASK_ID = repair ] && step=repair || step=attempt
if on $step && [ ! -e $SCRATCH/grown-$DOGGED_TASK_ID ]; then
	exec 9>$SCRATCH/pipe-$DOGGED_TASK_ID
	sleep 600 &
	(setsid sh -c 'trap "" TERM; touch $SCRATCH/grown-$DOGGED_TASK_ID; sleep 600' &)
	wait
fi
on repair && touch mended
` + rig.Fixes

// tree is the processes of one growsATree. Their pids would mean nothing outside a sandbox, so it
// watches a pipe, which has a writer for as long as any of them lives.
type tree struct {
	*rig.Rig
	id   string
	pipe int
}

// growTree starts a task with `dogged run`, and returns when its tree stands.
func growTree(r *rig.Rig, id string, flags ...string) (tree, *rig.Process) {
	path := filepath.Join(r.Scratch, "pipe-"+id)
	require.NoError(r.T, syscall.Mkfifo(path, 0o600))
	pipe, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	require.NoError(r.T, err)
	r.T.Cleanup(func() { _ = syscall.Close(pipe) })
	run := r.Start(append([]string{"run", "Grow " + id, "--id=" + id, checkDone}, flags...)...)
	r.Until("the tree of "+id, func() bool { return r.Touched("grown-" + id) })
	return tree{r, id, pipe}, run
}

func (t tree) lives() bool {
	_, err := syscall.Read(t.pipe, make([]byte, 1))
	return errors.Is(err, syscall.EAGAIN)
}

// endsOn requires that stop ends every process of the tree.
func (t tree) endsOn(cause string, stop func()) {
	require.True(t.T, t.lives(), t.id)
	began := time.Now()
	stop()
	t.Until(cause+" to end the tree", func() bool { return !t.lives() })
	t.T.Logf("%s ended the tree in %s", cause, time.Since(began).Round(time.Millisecond))
}

func TestStopsEndTheTreeWithoutTheSandbox(t *testing.T) { testStops(t, "sandbox: off") }

func testStops(t *testing.T, sandbox string) {
	t.Parallel()
	for name, test := range map[string]func(*rig.Rig){"under up": stopsUnderUp, "of a run": stopsOfARun} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, growsATree, sandbox)
			stranger := r.Spawn("sleep", "600")
			test(r)
			assert.False(t, stranger.Ended())
		})
	}
}

func stopsUnderUp(r *rig.Rig) {
	up := r.Up()
	temporal := r.Temporal()
	bystander, _ := growTree(r, "bystander")

	cancelled, _ := growTree(r, "cancelled")
	cancelled.endsOn("cancel", func() { r.Must("cancel", "cancelled") })
	terminate := func(id string) func() {
		return func() { require.NoError(r.T, temporal.TerminateWorkflow(r.T.Context(), id, "", "")) }
	}
	terminated, _ := growTree(r, "terminated")
	terminated.endsOn("terminate", terminate("terminated"))
	repair, _ := growTree(r, "repair")
	repair.endsOn("terminate in a repair", terminate("repair"))
	late, run := growTree(r, "late", "--timeout=5s")
	run.Wait()
	assert.False(r.T, late.lives())
	assert.Contains(r.T, r.Show("late").Attempts[0].Note, "timed out")

	for _, id := range []string{"cancelled", "terminated"} {
		assert.Zero(r.T, r.Await(id, policy.Cancelled).Iterations, id)
	}
	r.Await("repair", policy.Cancelled)
	r.Must("retry", "repair")
	r.Await("repair", policy.Complete)

	bystander.endsOn("Ctrl-C of up", func() { up.Interrupt() })
	assert.Zero(r.T, r.Show("bystander").Iterations)
}

func stopsOfARun(r *rig.Rig) {
	orphan, run := growTree(r, "orphan")
	run.Crash()

	repair, run := growTree(r, "repair")
	repair.endsOn("Ctrl-C of run, in a repair", func() { run.Interrupt() })
	r.Must("run", "Grow repair", "--id=repair", checkDone)
	assert.Equal(r.T, 2, r.Show("repair").Iterations, "an attempt and one repair")

	orphan.endsOn("cancel with nothing running", func() { r.Must("cancel", "orphan") })
	assert.Zero(r.T, r.Show("orphan").Iterations)
}

func TestCancelEndsARepair(t *testing.T) {
	r := newRig(t, growsATree)
	repair, run := growTree(r, "repair")
	repair.endsOn("cancel in a repair", func() { r.Must("cancel", "repair") })
	assert.Equal(t, 1, run.Wait().Code)
	assert.Equal(t, policy.RepairStartFailed, r.Show("repair").Repairs[0].Settlement)
}
