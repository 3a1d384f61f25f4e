package activities

import (
	"context"

	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
)

// Report has the reporter sum up a task that is about to end.
func (a *Agents) Report(ctx context.Context, call Call) (Result[reply.Report], error) {
	return serve(ctx, a, call, func(ctx context.Context, s *session, answer *reply.Report) (err error) {
		s.called.rests = true
		*answer, err = judge[reply.Report](ctx, s, policy.Reporter, prompt.Report)
		return err
	})
}
