package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/task"
	"dogged/internal/workspace"
)

// RepairInput is the input of Repair.
type RepairInput struct {
	ParentTaskID string               `json:"parentTaskId"`
	Summary      string               `json:"summary"`
	Iteration    activities.Iteration `json:"iteration"`
}

// Repair mends a review's blocking findings, in an iteration that its parent has reserved. It has
// no profile, attempt log or budget: the parent settles the reservation, and has the work reviewed.
func Repair(ctx workflow.Context, in RepairInput) (result activities.Result[activities.Iterated], err error) {
	ctx = withAgentOptions(ctx, in.Iteration.Call, in.Summary)
	err = workflow.ExecuteActivity(ctx, agents.Iterate, in.Iteration).Get(ctx, &result)
	return result, err
}

func (t *taskRun) repair(ctx workflow.Context) error {
	t.Course.Reserve()
	t.reserve("")
	in := t.newIteration(prompt.Repair, t.Course.Iterations)
	result, err := t.iterate(ctx, in, func() workflow.Future {
		summary := "repair, " + t.describe(in)
		return workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
			// No task's id holds a slash.
			WorkflowID: fmt.Sprintf("%s/repair-%d", t.id, in.Brief.Iteration), WorkflowTaskTimeout: CrashTimeout, StaticSummary: summary,
		}), Repair, RepairInput{ParentTaskID: t.id, Summary: summary, Iteration: in})
	})
	if err != nil || t.Pending != nil {
		return err
	}
	settlement, verdict, move := t.Course.Repaired(result.Value.Iteration)
	t.addRow(in, result, verdict, settlement)
	t.reserve(settlement)
	t.move(move)
	return nil
}

// reserve records the reservation of the latest iteration or, given a settlement, its end.
func (t *taskRun) reserve(settlement policy.Settlement) {
	iteration := t.Course.Iterations
	t.unrecorded.Reservations = append(t.unrecorded.Reservations, task.Reservation{TS: t.now(), TaskID: t.id, Iteration: iteration, Settlement: settlement})
	if settlement != "" {
		t.event(task.Event{
			Type: task.EventRepair, Iteration: iteration, Verdict: string(settlement), Findings: t.Course.Repairs.Findings,
			Message: fmt.Sprintf("repair in iteration %d: %s", iteration, settlement),
		})
	}
}

// abandonRepair settles the reservation, if any, of a task that ends before its repair has run.
func (t *taskRun) abandonRepair(reason string) {
	if !t.Course.Repairs.Reserved {
		return
	}
	settlement := t.Course.RepairNotRun()
	t.LastRow = task.Attempt{
		TS: t.now(), TaskID: t.id, ApproachID: t.Course.Approach.ID(), Iteration: t.Course.Iterations, Verdict: policy.VerdictFailed,
		Note: reason, EvidenceRef: workspace.EvidenceRef(t.id, ""), Agent: t.Executor, Repair: settlement,
	}
	t.logRow()
	t.reserve(settlement)
}
