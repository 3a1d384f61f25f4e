package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/task"
)

func (t *taskRun) review(ctx workflow.Context) error {
	if t.spec.Review == policy.ReviewOff {
		t.complete(t.Course.Reviewed(nil), "review is off")
		return nil
	}
	call := t.newCall(prompt.Review)
	call.Writers, call.Independent = t.Writers, t.spec.Review == policy.ReviewRequired && !t.Waived
	result, err := ask(ctx, t, agents.Review, call, fmt.Sprintf("review of iteration %d", t.Course.Iterations))
	if err != nil {
		return err
	}

	review, independent := result.Value, policy.Independent(result.Family, t.Writers)
	critic := result.Agent + " (independent)"
	if !independent {
		critic = result.Agent + " (not independent: same family, or an unknown one)"
	}
	move := t.Course.Reviewed(review.Findings)
	message := fmt.Sprintf("review by %s: %s", critic, review.Verdict)
	if len(review.Findings) > 0 {
		message += fmt.Sprintf(", with %d of %d findings blocking", len(t.Course.Repairs.Findings), len(review.Findings))
	}
	t.event(task.Event{
		Type: task.EventReview, Iteration: t.Course.Iterations, Agent: result.Agent, Independent: &independent,
		Verdict: string(review.Verdict), Findings: review.Findings, Tests: review.Tests, Message: message,
	})
	if move.State == policy.Complete {
		t.complete(move, "the review passed")
	} else {
		t.move(move)
	}
	return nil
}

func (t *taskRun) complete(end policy.Move, review string) {
	end.Reason = "its checks pass and " + review
	if len(t.spec.Checks) == 0 {
		end.Reason = "it has no checks and " + review
	}
	t.LastRow.Verdict = policy.VerdictComplete
	t.logRow()
	t.move(end)
}

func (t *taskRun) askForWaiver() {
	t.park(task.ApprovalReviewWaiver, task.Request{
		Reason: fmt.Sprintf("Review is required, and no critic is known to be of another model family than the writers' %q. "+
			"Configure one, or approve to have the work reviewed all the same.", t.Writers),
	})
}
