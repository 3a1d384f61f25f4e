package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/task"
)

func (t *taskRun) blockerTest(ctx workflow.Context) (err error) {
	if t.Assessment == nil {
		result, err := ask(ctx, t, agents.AssessBlocker, t.newCall(prompt.Blocker), "Blocker Test")
		if err != nil {
			return err
		}
		t.Assessment = &result.Value
	}
	questions, reason := t.Course.Questions(*t.Assessment.Uncontrollable), t.Assessment.Reason
	var plan policy.Plan
	if t.Course.NeedsPlan(questions) {
		if plan, err = t.askForPlan(ctx); err != nil {
			return err
		}
	}
	t.Assessment = nil
	t.move(t.Course.Tested(questions, plan.Text != ""))

	log := func(verdict string) {
		t.event(task.Event{
			Type: task.EventBlockerTest, Questions: &questions, Verdict: verdict, Note: reason,
			Message: fmt.Sprintf("Blocker Test: %s (confirmed %t, enough plans %t, replanned %t, out of its control %t)",
				verdict, questions[0], questions[1], questions[2], questions[3]),
		})
	}
	switch t.Move.Step {
	case policy.StepBlocked:
		log(task.VerdictEscalated)
		t.park(task.ApprovalBlocker, task.Request{Reason: cmp.Or(reason, "what remains is out of the task's control")})
	case policy.StepRest:
		log(string(policy.RetryPlanned))
		t.adopt(plan)
		t.RestUntil = t.now().Add(t.Course.Rules.RetryDelay)
	default:
		log(string(t.Move.State))
	}
	return nil
}

func (t *taskRun) rest(ctx workflow.Context) error {
	if !t.now().Before(t.RestUntil) {
		t.setState(policy.Queued, "")
		t.move(policy.Move{Step: policy.StepLookup})
		return nil
	}
	t.setState(policy.RetryPlanned, t.Course.Approach.ID()+" starts at "+t.RestUntil.Format(timeLayout))
	return t.await(ctx, t.RestUntil, func() bool { return false })
}
