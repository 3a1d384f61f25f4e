package activities

import (
	"context"
	"fmt"
	"path/filepath"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
)

// Critic is the critic lane's activity as a stuck task calls it: the critic forces a replan or
// gives up, and says why in the task's critic-report.md.
func (a *Agents) Critic(ctx context.Context, call Call) (Result[reply.Diminishing], error) {
	return serve(ctx, a, call, func(ctx context.Context, s *session, answer *reply.Diminishing) (err error) {
		if *answer, err = judge[reply.Diminishing](ctx, s, policy.Critic, prompt.Diminishing); err != nil {
			return err
		}
		return s.writeCriticReport(s.Brief.Spec.Title(), fmt.Sprintf("After iteration %d, on %s: %s.\n\n- Critic: %s\n- Decision: **%s**\n\n%s\n",
			s.Brief.Iteration, s.Brief.ApproachID, s.Brief.Stuck, task.MarkdownLine(s.called.Agent), answer.Decision, task.Markdown(answer.Reason)))
	})
}

func (s *session) writeCriticReport(title, body string) error {
	report := "# Critic's report: " + task.MarkdownLine(title) + "\n\n" + body
	return export.WriteFile(filepath.Join(s.Shop.Workspace.Artifacts(s.taskID()), export.CriticReportFile), []byte(report))
}
