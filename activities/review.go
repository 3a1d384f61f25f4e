package activities

import (
	"context"

	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
)

// Reviewed is a review, and the test files that the reviewed work changed or deleted.
type Reviewed struct {
	reply.Review
	Tests []string `json:"tests,omitempty"`
}

// Review has a critic review the task's change against its goal.
func (a *Agents) Review(ctx context.Context, call Call) (Result[Reviewed], error) {
	return serve(ctx, a, call, func(ctx context.Context, s *session, out *Reviewed) (err error) {
		out.Review, err = judge[reply.Review](ctx, s, policy.Critic, prompt.Review)
		out.Tests = s.Brief.Work.Tests
		return err
	})
}
