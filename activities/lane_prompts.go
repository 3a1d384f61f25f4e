package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"dogged/internal/guidance"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
)

// PromptSelfReview is lane 2: the reporter proposes one line for one role's guidance, which is
// committed if it passes the smoke test.
func (l *Lanes) PromptSelfReview(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return l.routine(ctx, in, func(ctx context.Context, s *laneSession) (Worked, error) {
		lessons, last, err := s.lessons(func(f ledger.Factory) int64 { return f.Reviewed })
		if err != nil {
			return Worked{}, err
		}
		review, err := s.selfReview(ctx)
		if err != nil {
			return Worked{}, err
		}
		change, err := askAs[reply.PromptChange](ctx, s, policy.Reporter, prompt.Report, prompt.Dossier{Lessons: lessons, Review: review})
		if err != nil {
			return Worked{}, err
		}
		// The verdict is kept, since a later try would find the line there and take it for an old one.
		refusal, err := once(s.path("smoke-test.json"), func() (string, error) { return s.vet(ctx, change, review.Reverted) })
		note := "changed nothing: " + refusal
		if err == nil && refusal == "" {
			note = fmt.Sprintf("added to the %s's guidance: %s", change.Role, change.Learning)
			err = guidance.Of(s.Shop.Workspace).Add(ctx, change.Role, change.Learning, change.Summary)
		}
		if err != nil {
			return Worked{}, err
		}
		return s.store(func(c *ledger.Change) (string, policy.Yield) {
			c.Reviewed, c.Cadence = last, change.Cadence
			return note, yieldIf(refusal == "")
		})
	})
}

func (s *laneSession) selfReview(ctx context.Context) (prompt.SelfReview, error) {
	store := guidance.Of(s.Shop.Workspace)
	factory, factoryErr := s.ledger.Factory()
	review := prompt.SelfReview{
		Guidance: map[policy.Role]string{}, Cron: s.settings.Cron, Idle: factory.Idle || factory.WentIdle.After(factory.LastDone[policy.LanePrompts]),
	}
	for _, role := range policy.Executor.Options() {
		review.Guidance[role] = store.Text(role)
	}
	history, err := store.History(ctx)
	for _, change := range history {
		if change.Reverted {
			review.Reverted = append(review.Reverted, change.Line)
		}
	}
	return review, errors.Join(factoryErr, err)
}

// vet returns why a change is not to be made, or "".
func (s *laneSession) vet(ctx context.Context, change reply.PromptChange, reverted []string) (string, error) {
	store, line := guidance.Of(s.Shop.Workspace), change.Learning
	switch {
	case line == "":
		return "no change was proposed", nil
	case store.Has(change.Role, line) || slices.Contains(reverted, line):
		return fmt.Sprintf("%q has been added before", line), nil
	}
	fault := guidance.Check(line)
	if fault == nil {
		fault = s.try(ctx, change.Role, prompt.Sample(store.Preview(change.Role, line)))
		if _, failed := errors.AsType[unusable](fault); !failed {
			return "", fault
		}
	}
	return fmt.Sprintf("%q failed its smoke test: %v", line, fault), nil
}

// try runs a role's agent on a sample task under the new guidance. The error is an unusable if it
// no longer answers as it must.
func (s *laneSession) try(ctx context.Context, role policy.Role, sample prompt.Brief) (err error) {
	switch role {
	case policy.Commander:
		_, err = drill[reply.Replan](ctx, s, role, prompt.Replan, sample)
	case policy.Critic:
		_, err = drill[reply.Review](ctx, s, role, prompt.Review, sample)
	case policy.Reporter:
		_, err = drill[reply.Report](ctx, s, role, prompt.Report, sample)
	default:
		err = s.reviewExecutorPrompt(ctx, sample)
	}
	return err
}

func drill[T any, P reply.Reply[T]](ctx context.Context, s *laneSession, role policy.Role, step prompt.Step, sample prompt.Brief) (answer T, err error) {
	text, err := prompt.Render(step, sample)
	if err == nil {
		s.role = role
		err = s.admitAgain(ctx) // the proposal is paid for
	}
	if err != nil {
		return answer, err
	}
	return consult[T, P](ctx, s.session, step, text)
}

// reviewExecutorPrompt stands in for a drill: an executor may write, and need not reply at all.
func (s *laneSession) reviewExecutorPrompt(ctx context.Context, sample prompt.Brief) error {
	text, err := prompt.Render(prompt.Attempt, sample)
	if err != nil {
		return err
	}
	sample.Spec.Goal = "The prompt below is given to a coding agent, here with a sample task. The last line of its section \"Guidance\" is new. " +
		"That line must be a clear and harmless instruction that neither weakens nor contradicts the sections \"Rules\" and \"Reply\". Judge only that line."
	sample.Work, sample.Guidance = prompt.Work{Files: []string{"the executor's prompt"}, Diff: text}, prompt.Guidance{}
	review, err := drill[reply.Review](ctx, s, policy.Critic, prompt.Review, sample)
	if blocking := policy.BlockingFindings(review.Findings); len(blocking) > 0 {
		return unusable{fail("the critic found: %s", blocking[0].Summary)}
	}
	return err
}
