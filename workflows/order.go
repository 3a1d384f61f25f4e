package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/policy"
)

func (t *taskRun) awaitsPredecessors() bool { return len(t.After) < len(t.spec.After) }

// awaitPredecessors holds the task until those that it comes after are complete.
func (t *taskRun) awaitPredecessors(ctx workflow.Context) error {
	t.woken = false
	var order activities.Order
	if err := workflow.ExecuteLocalActivity(t.books, records.CheckOrder, t.id).Get(t.books, &order); err != nil {
		return err
	}
	t.HeldStamp = &order.Stamp
	switch {
	case order.Awaited == "":
		t.After = order.Commits
		t.setState(policy.Queued, "")
		return nil
	case order.State.Phase() == policy.Ended:
		return &activities.Halt{State: policy.Deferred, Reason: "it comes after " + order.Awaited + ", which ended " + string(order.State)}
	default:
		t.setState(policy.Queued, "it comes after "+order.Awaited)
		return t.await(ctx, time.Time{}, func() bool { return t.woken })
	}
}

// heldStamp is nil unless a change in the predecessors matters to the task. The steward signals a
// task for as long as its stamp is out of date, and only one that looks again renews it.
func (t *taskRun) heldStamp() *int64 {
	if t.awaitsPredecessors() || t.State == policy.Deferred {
		return t.HeldStamp
	}
	return nil
}
