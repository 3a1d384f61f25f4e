//go:build integration

package cluster

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
)

func TestTwoWorkersCompleteAHundredTasks(t *testing.T) {
	f := newFleet(t, `on attempt && echo "$DOGGED_TASK_ID $MACHINE" >done && cat done`, 2)
	f.startHome()
	machines := map[string]string{}
	for _, name := range []string{"first", "second"} {
		machines[f.startWorker(name).host()] = name
	}
	ids := f.add("job", 100)
	require.Len(t, ids, 100)
	f.complete(ids...)

	share, runs := map[string]int{}, 0
	for _, id := range ids {
		detail := f.audit(id, policy.VerdictComplete)
		folder := f.runFolder(detail.Attempts[0])
		i := slices.IndexFunc(detail.Runs, func(run task.Run) bool { return strings.HasSuffix(folder, run.Key) })
		require.NotEqual(t, -1, i, "the ledger has the run of %s", folder)
		name := machines[detail.Runs[i].Host]
		assert.Equal(t, id+" "+name, f.Git("show", detail.Branch+":done"), "the ledger names the machine that did the work")
		assert.Equal(t, id+" "+name+"\n", f.Read(filepath.Join(folder, proc.StdoutFile)))
		share[name]++
		runs += len(detail.Runs)
	}
	t.Logf("tasks by worker: %v; agent runs: %d", share, runs)
	assert.GreaterOrEqual(t, runs, len(f.Calls()), "every agent run is in the ledger")
	assert.Positive(t, share["first"])
	assert.Positive(t, share["second"])
}

// handOver is an agent that makes a checkpoint in iteration 1 and, on the machine "first", stops in
// the middle of iteration 2 until the test lets it go on.
const handOver = `
	on attempt && case "$DOGGED_ITERATION $MACHINE" in
	"1 "*) echo "1 $MACHINE" >>work; reply '{"status": "continue"}' ;;
	"2 first") echo stale >>work; echo x >>"$SCRATCH/midway"; await go-on; echo stale >done; echo x >>"$SCRATCH/stale"; reply '{}' ;;
	esac
	on attempt && echo "$DOGGED_ITERATION $MACHINE" >>work
`

func TestATaskOutlivesItsWorker(t *testing.T) {
	f := newFleet(t, handOver+`on attempt && touch done`, 1)
	f.startHome()
	first := f.startWorker("first")
	id := f.add("job", 1)[0]
	f.awaitNotes("midway", 1)

	first.dogged.Crash()
	require.NoError(t, proc.Interrupt(filepath.Join(first.Dir, ".dogged", "artifacts")), "the machine takes its agent with it")
	f.startWorker("second")
	f.complete(id)

	detail := f.audit(id, policy.VerdictProgress, policy.VerdictComplete)
	assert.Equal(t, "1 first\n2 second", f.Git("show", detail.Branch+":work"))
}

func TestAWorkerThatComesBackLateOverwritesNothing(t *testing.T) {
	f := newFleet(t, `on attempt && [ "$DOGGED_TASK_ID" = probe-000 ] && { touch done; reply '{}'; }`+handOver+`
		on attempt && [ "$DOGGED_ITERATION" = 2 ] && reply '{"status": "continue"}'
		on attempt && { echo x >>"$SCRATCH/last"; await finish; touch done; }`, 1)
	f.startHome()
	first := f.startWorker("first")
	id := f.add("job", 1)[0]
	f.awaitNotes("midway", 1)

	// Its agent goes on, so the worker will wake to a finished iteration whose checks pass.
	require.NoError(t, first.dogged.Signal(syscall.SIGSTOP))
	f.Touch("go-on")
	f.awaitNotes("stale", 1)
	f.startWorker("second")
	f.awaitNotes("last", 1)
	successors := f.remoteTip(id)

	// The second worker's one slot is taken, so the probe runs once the first has let its iteration go.
	require.NoError(t, first.dogged.Signal(syscall.SIGCONT))
	f.complete(f.add("probe", 1)...)
	assert.Equal(t, successors, f.remoteTip(id))

	f.Touch("finish")
	f.complete(id)
	detail := f.audit(id, policy.VerdictProgress, policy.VerdictProgress, policy.VerdictComplete)
	assert.Contains(t, f.Git("show", detail.Branch+":work"), "1 first\n2 second\n3 ")
	assert.NotContains(t, f.Git("log", "--patch", "main.."+detail.Branch), "stale")
}
