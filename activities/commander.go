package activities

import (
	"context"

	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
)

// Replan asks the commander for the next plan.
func (a *Agents) Replan(ctx context.Context, call Call) (Result[policy.Plan], error) {
	return serve(ctx, a, call, func(ctx context.Context, s *session, plan *policy.Plan) error {
		answer, err := judge[reply.Replan](ctx, s, policy.Commander, prompt.Replan)
		if err == nil {
			*plan = policy.Plan{Text: *answer.Plan, Slug: answer.Approach}
		}
		return err
	})
}

// AssessBlocker asks the commander the Blocker Test's fourth question.
func (a *Agents) AssessBlocker(ctx context.Context, call Call) (Result[reply.Blocker], error) {
	return serve(ctx, a, call, func(ctx context.Context, s *session, answer *reply.Blocker) (err error) {
		*answer, err = judge[reply.Blocker](ctx, s, policy.Commander, prompt.Blocker)
		return err
	})
}
