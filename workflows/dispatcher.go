package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"go.temporal.io/api/enums/v1"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// FallbackDispatcher is one sweep of the lanes. Each cycle starts the task of the lane that policy
// picks, and moves on when that ends, parks or waits: one approval never stops the lanes.
func FallbackDispatcher(ctx workflow.Context) error {
	books, _ := workflow.NewDisconnectedContext(withBookkeeping(ctx))
	var sweep activities.Sweep
	runID := workflow.GetInfo(ctx).WorkflowExecution.RunID
	if err := workflow.ExecuteLocalActivity(books, records.BeginSweep, runID).Get(books, &sweep); err != nil || sweep.Number == 0 {
		return err
	}
	for ctx.Err() == nil {
		var cycle activities.Cycle
		if err := workflow.ExecuteLocalActivity(books, records.BeginCycle, sweep).Get(books, &cycle); err != nil {
			return err
		}
		if cycle.Lane == 0 {
			break
		}
		awaitLane(ctx, sweep, cycle, startLane(books, cycle))
		if sweep.Ran = append(sweep.Ran, cycle.Lane); cycle.Lane == policy.LaneRefill {
			continue
		}
		if err := workflow.ExecuteLocalActivity(books, records.EndCycle, sweep, cycle.Spec.ID).Get(books, nil); err != nil {
			return err
		}
	}
	if err := workflow.ExecuteLocalActivity(books, records.EndSweep, sweep).Get(books, nil); err != nil {
		return err
	}
	return ctx.Err()
}

// startLane starts a lane's task, which outlives the sweep. If that fails, the host has started it
// already, as it does after a crash with any task that the ledger holds.
func startLane(ctx workflow.Context, cycle activities.Cycle) workflow.Future {
	child := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: cycle.Spec.ID, WorkflowTaskTimeout: CrashTimeout, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON, Priority: temporal.Priority{PriorityKey: policy.RankLane},
		StaticSummary: task.MarkdownLine(task.Clip(cycle.Spec.Title(), 60)),
	}), TaskType, cycle.Spec, Launch{})
	_ = child.GetChildWorkflowExecution().Get(ctx, nil)
	return child
}

func awaitLane(ctx workflow.Context, sweep activities.Sweep, cycle activities.Cycle, ended workflow.Future) {
	waits := workflow.GetSignalChannel(ctx, signalWaits(cycle.Spec.ID))
	_, _ = workflow.AwaitWithOptions(ctx, workflow.AwaitOptions{ // the sweep moves on however this ends
		Timeout: sweep.LaneWait, TimerOptions: workflow.TimerOptions{Summary: cycle.Lane.Name()},
	}, func() bool { return ended.IsReady() || waits.ReceiveAsync(nil) })
}

// signalWaits names the signal by which a lane's task lets its sweep move on.
func signalWaits(taskID string) string { return "waits:" + taskID }

// releaseSweep tells the sweep that started this task, if one did, not to wait for it.
func (t *taskRun) releaseSweep() {
	sweep := workflow.GetInfo(t.books).ParentWorkflowExecution
	if sweep != nil && t.job.Lane != 0 && !t.released {
		t.released = true
		workflow.SignalExternalWorkflow(t.books, sweep.ID, sweep.RunID, signalWaits(t.id), nil) // it may be over by now
	}
}
