package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/testkit/rig"
)

// asksToPublish is an agent that asks leave once in each task, for a command that adds the task's id
// to $SCRATCH/published, and then fixes.
const asksToPublish = `on attempt && [ ! -e asked ] && touch asked &&
	reply '{"status": "needs_approval", "approval": {"reason": "Publish it?", "command": "echo $DOGGED_TASK_ID >>$SCRATCH/published # \u001b[2K"}}'
` + rig.Fixes

func TestAnswersToAParkedTaskThatSurvivedARestart(t *testing.T) {
	r := newRig(t, asksToPublish)
	parked := r.Expect(3, "run", taskFile(r, numberedTasks("task", 3, ""))).Stdout
	assert.Contains(t, parked, "$ echo $DOGGED_TASK_ID >>$SCRATCH/published")
	assert.Contains(t, parked, "dogged approve task-1")
	assert.NotContains(t, parked, "\x1b")
	r.Up().Crash()

	approval := r.Show("task-1").PendingApproval
	answered := r.Must("approve", approval.ID)
	assert.Contains(t, answered.Stdout, "Publish it?")
	assert.Contains(t, answered.Stderr, "dogged up")
	assert.Empty(t, r.Lines("published"))
	r.Up()
	r.Expect(2, "approve", approval.ID)
	r.Expect(2, "modify", "task-2")
	r.Must("modify", "task-2", "--note=Only draft it.")
	r.Must("reject", "task-3")

	assert.Equal(t, "task-1 complete\ntask-2 complete\ntask-3 rejected-by-user\n", r.Expect(1, "wait", "task-1", "task-2", "task-3").Stdout)
	assert.Equal(t, []string{"task-1"}, r.Lines("published"))
	assert.Contains(t, r.Prompt("task-2", "attempt"), "Only draft it.")
	assert.Equal(t, 1, r.Show("task-1").Iterations)
	assert.Len(t, r.Status().ApprovalLog, 3)
}

func TestApprovedCommandThatWasCutOffIsAskedForAgain(t *testing.T) {
	r := newRig(t, `on attempt && reply '{"status": "needs_approval", "approval": {"reason": "Pay?", "command": "echo paid >>$SCRATCH/paid; sleep 600"}}'`)
	up := r.Up()
	r.Expect(3, "run", "Pay", "--id=pay")
	r.Must("approve", "pay")
	r.Until("the command to begin", func() bool { return r.Touched("paid") })
	up.Interrupt()
	r.Up()

	assert.Contains(t, r.Await("pay", policy.BlockedApproval).PendingApproval.Reason, "may have happened")
	assert.Equal(t, []string{"paid"}, r.Lines("paid"))
}

func TestFiftyParkedTasksHoldNoSlot(t *testing.T) {
	r := newRig(t, asksToPublish, "concurrency: 1")
	r.Up()
	for _, id := range queueFile(r, numberedTasks("parked", 50, "")) {
		awaitAttempts(r, id, 1)
	}
	r.Expect(3, "wait", "parked-50")
	r.Agent("scripted", rig.Fixes)

	r.Must("run", "Go at once", checkDone)

	pending := r.Status().PendingApprovals
	require.Len(t, pending, 50)
	assert.Len(t, r.Calls("attempt"), 51)
}
