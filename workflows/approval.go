package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// stepPerform names the evidence of an approved act. No agent is prompted for it.
const stepPerform = "perform"

// park makes the task wait on a person.
func (t *taskRun) park(kind task.ApprovalKind, request task.Request) {
	t.Approvals++
	// No task's id holds a colon, so commands can take either.
	t.Pending = &task.Approval{ID: fmt.Sprintf("%s:%d", t.id, t.Approvals), TS: t.now(), TaskID: t.id, Bucket: task.Bucket, Kind: kind, Request: request}
	t.setState(kind.State(), task.Clip(request.Reason, 500))
	t.event(task.Event{Type: task.EventApprovalRequested, ApprovalID: t.Pending.ID, State: t.State, Message: "needs approval: " + task.FirstLine(request.Reason, 200)})
}

// askLeave parks the task on an act that its executor may not do unasked.
func (t *taskRun) askLeave(request task.Request) {
	if t.job.Lane != 0 && len(request.Browser) > 0 {
		t.park(task.ApprovalBrowserWrite, request)
	} else {
		t.park(task.ApprovalAct, request)
	}
}

func (t *taskRun) awaitAnswer(ctx workflow.Context) error {
	criticConfigured := func() bool { return t.Pending.Kind == task.ApprovalReviewWaiver && t.woken }
	if err := t.await(ctx, time.Time{}, func() bool { return t.Pending == nil || criticConfigured() }); err != nil {
		return err
	}
	if t.Pending != nil && criticConfigured() {
		t.Pending = nil
		t.setState(policy.Queued, "")
	}
	return nil
}

// checkAnswer returns the answer in a payload, if it answers the approval that waits.
func (t *taskRun) checkAnswer(payload []byte) (task.Answer, error) {
	answer, err := task.DecodeAnswer(payload)
	switch {
	case err != nil:
		return answer, err
	case t.Pending == nil:
		return answer, errors.New("no approval is pending")
	case answer.ID != t.Pending.ID:
		return answer, fmt.Errorf("the pending approval is %s, not %q", t.Pending.ID, task.Clip(answer.ID, 120))
	default:
		return answer, nil
	}
}

func (t *taskRun) answer(answer task.Answer) {
	answer.By = cmp.Or(answer.By, "unknown")
	t.Answered, t.Pending = &Answered{Approval: *t.Pending, Answer: answer}, nil
	t.Memory.AddNote(answer.Note)
	t.setState(policy.Queued, "")
	t.event(task.Event{
		Type: task.EventApprovalAnswered, ApprovalID: answer.ID, Decision: answer.Decision, By: answer.By, Note: answer.Note,
		Message: fmt.Sprintf("%s answered %s with %s", answer.By, answer.ID, answer.Decision),
	})
}

func (t *taskRun) actOnAnswer(ctx workflow.Context) error {
	approval, answer := t.Answered.Approval, t.Answered.Answer
	approved := answer.Decision == policy.Approve
	switch {
	case answer.Decision == policy.Reject:
		t.move(policy.End(policy.RejectedByUser, strings.TrimSuffix("rejected by "+answer.By+": "+task.Clip(answer.Note, 500), ": ")))
	case t.laneIsDue():
		return t.runLane(ctx)
	case approval.Kind == task.ApprovalBlocker:
		t.move(t.Course.Unblocked())
	case approval.Kind == task.ApprovalReviewWaiver && approved:
		t.Waived = true
	case approval.Kind == task.ApprovalReviewWaiver:
		t.move(policy.Move{Step: policy.StepAttempt})
	case !approved:
		t.Memory.AddNotice("You asked for approval (" + task.FirstLine(approval.Reason, 300) + "). Nothing was performed. Follow the owner's latest note.")
	case approval.Command == "" && len(approval.Browser) == 0:
		t.Memory.AddNotice("The owner approved your request: " + approval.Reason)
	default:
		return t.perform(ctx, approval)
	}
	t.Answered = nil
	return nil
}

func (t *taskRun) perform(ctx workflow.Context, approval task.Approval) error {
	act := activities.Act{Call: t.newCall(stepPerform), Request: approval.Request}
	result, err := send[activities.Performed](ctx, t, act.Call, func() workflow.Future {
		return workflow.ExecuteActivity(withAgentOptions(ctx, act.Call, "perform "+approval.ID), agents.Perform, act)
	})
	if err != nil {
		return err
	}
	t.Answered = nil
	if result.Value.Unsure {
		t.park(approval.Kind, approval.Unsure())
		return nil
	}
	for _, done := range result.Value.Results {
		ending := cmp.Or(done.Ending, "success")
		t.event(task.Event{Type: task.EventPerformed, ApprovalID: approval.ID, Message: fmt.Sprintf("performed %s, with %s", task.FirstLine(done.Command, 200), ending)})
		t.Memory.AddNotice(fmt.Sprintf("The owner approved, and Dogged performed: %s\nIt ended with %s. Do not do it again. Its output:\n\n%s",
			done.Command, ending, task.Fenced(done.Output)))
	}
	return nil
}
