package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/rig"
)

// peakMiB returns the most memory that a process has held so far.
func peakMiB(t *testing.T, p *rig.Process) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
	require.NoError(t, err)
	kiB, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	return kiB >> 10
}

func TestFloodsOfOutputLeaveMemoryFlat(t *testing.T) {
	const gigabyte, junk = "head -c 1000000000 /dev/zero", "head -c 20000000 /dev/urandom"
	r := newRig(t, `on attempt && case $DOGGED_TASK_ID in
flood) `+gigabyte+` ;;
junk) [ $DOGGED_APPROACH = AP-01 ] && { `+junk+`; `+junk+` >&2; exit 1; } ;;
esac
`+rig.Fixes)
	up := r.Up()
	r.Must("run", "Print nothing", "--id=silent", checkDone)
	before := peakMiB(t, up)

	r.Must("run", "Print a gigabyte on one line", "--id=flood", checkDone)
	require.Zero(t, r.Shell("rm .dogged/artifacts/flood/*/*/stdout.log").Code) // to spare the disk
	r.Must("run", "Print junk", "--id=junk", "--check=test -f done || { "+junk+"; false; }")
	r.Must("run", "Check loudly", "--id=loud", "--check=test -f done || { "+gigabyte+"; false; }")

	after := peakMiB(t, up)
	t.Logf("peak memory: %d MiB before, %d MiB after", before, after)
	assert.Less(t, after-before, 100)
	assert.Less(t, len(r.Prompt("loud", "attempt")), 20_000)
	assert.Equal(t, []policy.Verdict{"failed", "complete"}, verdictsOf(r.Show("junk").Attempts))
}

func TestHugeTextIsRefusedOrClipped(t *testing.T) {
	r := newRig(t, `long() { head -c $1 /dev/zero | tr '\0' x; }
on attempt && [ $DOGGED_ITERATION = 1 ] && reply "{\"status\": \"continue\", \"note\": \"$(long 300000)\", \"learning\": \"$(long 300000)\"}"
on attempt && [ ! -e done ] && touch done && reply '{"status": "needs_approval", "approval": {"reason": "May I?"}}'`)

	refusal := r.Expect(2, "add", taskFile(r, "goal: "+strings.Repeat("x", task.MaxGoalBytes+1)))
	assert.Contains(t, refusal.Stderr, "the limit is 256 KiB")

	r.Expect(3, "run", "Talk at length", "--id=wordy", checkDone)
	row := r.Show("wordy").Attempts[0]
	assert.InDelta(t, 1_000, len(row.Note), 10)
	assert.InDelta(t, 1_000, len(row.Learning), 10)

	refusal = r.Expect(2, "modify", "wordy", "--note="+strings.Repeat("x", task.MaxNoteLength+1))
	assert.Contains(t, refusal.Stderr, "limit")
	assert.Equal(t, policy.BlockedApproval, r.Show("wordy").State)
}

func TestTheLargestGoalKeepsHistoriesBounded(t *testing.T) {
	r := newRig(t, "")
	r.Up()
	queueFile(r, "{id: large, persistence: exhaustive, checks: [test -f done], goal: "+strings.Repeat("x", task.MaxGoalBytes)+"}")
	assert.Len(t, r.Await("large", policy.DeferredExhausted).Attempts, 30)
	assert.Len(t, r.Calls("attempt"), 30)

	temporal := r.Temporal()
	var runs *workflowservice.ListWorkflowExecutionsResponse
	r.Until("Temporal to list the runs", func() bool {
		var err error
		runs, err = temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: "WorkflowId = 'large' AND ExecutionStatus != 'Running'"})
		require.NoError(t, err)
		return len(runs.GetExecutions()) > 1
	})
	for _, run := range runs.GetExecutions() {
		assert.Less(t, run.GetHistorySizeBytes(), int64(6<<20))
	}
}
