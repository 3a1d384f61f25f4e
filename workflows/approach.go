package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
)

// move sets the next move, and files the failure of the approach if that has just ended.
func (t *taskRun) move(next policy.Move) {
	t.Move = next
	approach := t.Course.Approach
	if approach.Failure == "" || approach.Number == t.Filed {
		return
	}
	t.Filed = approach.Number
	evidence := cmp.Or(t.LastRow.Note, string(t.LastRow.Verdict))
	if failing := t.Memory.Failing; len(failing) > 0 {
		evidence += fmt.Sprintf("; `%s` ended with %s: %s", failing[0].Command, failing[0].Ending, task.LastLine(failing[0].Output, 200))
	}
	t.Memory.AddPlan(approach, approach.Failure)
	t.unrecorded.Failures = append(t.unrecorded.Failures, task.Failure{
		TS: t.now(), TaskID: t.id, ApproachID: approach.ID(), TaskType: t.spec.Class, InputsHash: approach.Hash,
		Kind: approach.Failure, Slug: approach.Slug, GoalHash: t.goalHash(),
		Evidence: task.Clip(evidence, 400) + " (" + t.LastRow.EvidenceRef + ")",
	})
	if approach.Failure == policy.FailureStall && t.LastRow.Verdict != policy.VerdictFailed {
		t.LastRow.Verdict, t.LastRow.Note = policy.VerdictStall, policy.NoteReplanTriggered
		t.logRow()
	}
}

func (t *taskRun) goalHash() string { return policy.InputsHash(t.spec.Goal, t.spec.Checks, "") }

func (t *taskRun) lookUp() error {
	if len(t.unrecorded.Failures) > 0 { // they count too
		if err := t.record(t.books); err != nil {
			return err
		}
	}
	approach := t.Course.Approach
	var found activities.LookedUp
	lookup := activities.Lookup{Class: t.spec.Class, GoalHash: t.goalHash(), InputsHash: approach.Hash}
	if err := workflow.ExecuteLocalActivity(t.books, records.LookUp, lookup).Get(t.books, &found); err != nil {
		return err
	}
	t.Memory.AntiPatterns = found.Known

	result, move := t.Course.LookedUp(found.Failures)
	what := fmt.Sprintf("%s has failed %d times before", name(approach), found.Failures)
	if result.Warn {
		t.event(task.Event{Type: task.EventAntiPatternWarning, ApproachID: approach.ID(), Message: "warning: " + what})
	}
	if result.Skip {
		t.event(task.Event{Type: task.EventApproachSkipped, ApproachID: approach.ID(), Message: what + ", and is skipped"})
		t.Memory.AddPlan(approach, "a skip, as a known anti-pattern")
	}
	t.move(move)
	return nil
}

func name(approach policy.Approach) string {
	if approach.Slug == "" {
		return approach.ID()
	}
	return approach.ID() + " (" + approach.Slug + ")"
}

func (t *taskRun) replan(ctx workflow.Context) error {
	plan, err := t.askForPlan(ctx)
	switch {
	case err != nil:
		return err
	case plan.Text == "":
		t.event(task.Event{Type: task.EventReplan, Message: "the commander has no other plan"})
		t.move(t.Course.NoPlan())
	default:
		t.move(t.adopt(plan))
	}
	return nil
}

func (t *taskRun) askForPlan(ctx workflow.Context) (policy.Plan, error) {
	result, err := ask(ctx, t, agents.Replan, t.newCall(prompt.Replan), "replan after "+t.Course.Approach.ID())
	return result.Value, err
}

// adopt begins a new approach.
func (t *taskRun) adopt(plan policy.Plan) policy.Move {
	move := t.Course.Begin(t.spec.Goal, t.spec.Checks, plan)
	t.Memory.Advice = ""
	approach := t.Course.Approach
	t.event(task.Event{Type: task.EventReplan, ApproachID: approach.ID(), Note: plan.Text, Message: "replanned as " + name(approach) + ": " + task.FirstLine(plan.Text, 200)})
	return move
}

func (t *taskRun) diminishing(ctx workflow.Context) error {
	stuck := fmt.Sprintf("%d iterations changed the work and gained nothing", t.Course.Approach.Motion)
	if !t.Diminished {
		t.Diminished = true
		t.event(task.Event{Type: task.EventDiminishing, Metric: t.metricName(), Trend: t.Trend, Message: fmt.Sprintf("diminishing returns: trend %v", t.Trend)})
	}
	t.setState(policy.DeferredDiminishing, stuck)
	decision, err := t.askCritic(ctx, stuck)
	if err == nil {
		t.Diminished = false
		t.move(t.Course.Diminished(decision.Decision == reply.ForceReplan, task.Clip(decision.Reason, 500)))
	}
	return err
}

func (t *taskRun) escalate(ctx workflow.Context) error {
	decision, err := t.askCritic(ctx, "every plan so far is a known anti-pattern")
	if err == nil {
		t.move(t.Course.Escalated(decision.Decision == reply.ForceReplan))
	}
	return err
}

func (t *taskRun) askCritic(ctx workflow.Context, stuck string) (reply.Diminishing, error) {
	call := t.newCall(prompt.Diminishing)
	call.Brief.Stuck, call.Writers = stuck, t.Writers
	result, err := ask(ctx, t, agents.Critic, call, "critic on "+t.Course.Approach.ID())
	if decision := result.Value; err == nil {
		t.Memory.Advice = decision.Reason
		t.event(task.Event{
			Type: task.EventCriticDecision, Agent: result.Agent, Verdict: string(decision.Decision), Note: decision.Reason,
			Message: fmt.Sprintf("critic %s decided on %s: %s", result.Agent, decision.Decision, task.FirstLine(decision.Reason, 200)),
		})
	}
	return result.Value, err
}
