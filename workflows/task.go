// Package workflows holds Dogged's Temporal workflows. They are deterministic and thin: package
// policy decides each move, and package activities carries it out.
package workflows

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// Task takes one task from its goal to its end. The input is the task's fields as JSON; launch is
// nil unless Dogged itself starts the run. It returns the outcome of a complete task, and fails
// with the outcome as its details for any other end.
func Task(ctx workflow.Context, input converter.RawValue, launch *Launch) (task.Outcome, error) {
	t, earlier, err := open(ctx, input, launch)
	if err != nil {
		return task.Outcome{}, err
	}
	if earlier != nil {
		return result(*earlier)
	}
	err = t.loop(ctx)
	if errors.Is(err, errHistoryFull) {
		return task.Outcome{}, t.continueAsNew(ctx, input)
	}
	return t.conclude(err)
}

// loop takes steps until the task ends. All that a step needs is in Progress, so one that was
// refused, or cut short by a new run of the workflow, is simply taken again.
func (t *taskRun) loop(ctx workflow.Context) error {
	for !t.Finished {
		if workflow.GetInfo(ctx).GetContinueAsNewSuggested() {
			return errHistoryFull
		}
		err := t.step(ctx)
		if refusal, ok := errors.AsType[*policy.Refusal](err); ok {
			err = t.waitForAdmission(ctx, refusal)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// step takes the one step that is due. Each leaves the next in t.Move.
func (t *taskRun) step(ctx workflow.Context) error {
	switch {
	case t.awaitsPredecessors():
		return t.awaitPredecessors(ctx)
	case t.Pending != nil:
		return t.awaitAnswer(ctx)
	case t.Answered != nil:
		return t.actOnAnswer(ctx)
	case t.laneIsDue():
		return t.runLane(ctx)
	}

	t.move(t.Course.Guard(t.Move, t.costReached()))
	switch t.Move.Step {
	case policy.StepLookup: // is this approach a known anti-pattern?
		return t.lookUp()
	case policy.StepAttempt: // one executor run, then the checks
		return t.attempt(ctx)
	case policy.StepReview: // the checks pass: does the critic agree?
		return t.review(ctx)
	case policy.StepRepair: // it does not: spend an iteration on its findings
		return t.repair(ctx)
	case policy.StepReplan: // the approach ended: the commander writes another
		return t.replan(ctx)
	case policy.StepDiminishing: // motion without gain: the critic replans or gives up
		return t.diminishing(ctx)
	case policy.StepEscalate: // every plan is an anti-pattern: likewise
		return t.escalate(ctx)
	case policy.StepBlocker: // approaches or iterations are spent: is a person needed?
		return t.blockerTest(ctx)
	case policy.StepRest: // no: try a new approach in an hour
		return t.rest(ctx)
	case policy.StepEnd:
		return t.report(ctx)
	default:
		return fmt.Errorf("no way to take the step %q", t.Move.Step)
	}
}
