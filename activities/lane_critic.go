package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/internal/worktree"
)

// mostFindings is how many of a critique's findings later prompts show.
const mostFindings = 5

// Criticised is what Critic returns: Worked to a sweep's task, and the decision to a stuck one.
type Criticised struct {
	Worked
	reply.Diminishing
}

// Critic is lane 3: the critic writes a harsh report on a Top-N candidate, and what it does not
// reject is validated. A stuck task calls it too, as Agents.Critic.
func (l *Lanes) Critic(ctx context.Context, in LaneCall) (Result[Criticised], error) {
	if in.Job.Lane != policy.LaneCritic {
		stuck, err := l.Agents.Critic(ctx, in.Call)
		return Result[Criticised]{Called: stuck.Called, Value: Criticised{Diminishing: stuck.Value}}, err
	}
	result, err := l.routine(ctx, in, criticise)
	return Result[Criticised]{Called: result.Called, Value: Criticised{Worked: result.Value}}, err
}

func criticise(ctx context.Context, s *laneSession) (Worked, error) {
	contenders, err := s.ledger.Contenders()
	if err != nil {
		return Worked{}, err
	}
	subject := contenders.Find(s.job.CandidateID)
	if subject == nil {
		return s.storeNote("its candidate has been dropped")
	}
	dossier := prompt.Dossier{Subjects: portfolio.Portfolio{subject}}
	if pilot := subject.Pilot; pilot != nil && pilot.Commit != "" {
		if dossier.Work, err = readWork(ctx, s.Shop.Repo, pilot.TaskID); err != nil && !errors.Is(err, worktree.ErrNoBranch) {
			return Worked{}, err
		}
	}
	review, err := askAs[reply.Review](ctx, s, policy.Critic, prompt.Review, dossier)
	if err != nil {
		return Worked{}, err
	}
	if err := s.writeCriticReport(subject.Title, s.reportOn(subject, review)); err != nil {
		return Worked{}, err
	}
	return s.store(func(c *ledger.Change) (string, policy.Yield) {
		candidate := c.Portfolio.Find(subject.ID)
		news := candidate != nil && candidate.Criticised(s.critique(subject, review))
		return fmt.Sprintf("%s for %s, with findings: %d", review.Verdict, subject.Title, len(review.Findings)), yieldIf(news)
	})
}

func (s *laneSession) critique(subject *portfolio.Candidate, review reply.Review) portfolio.Critique {
	critique := portfolio.Critique{
		TS: s.began, TaskID: s.taskID(), Verdict: string(review.Verdict), Rejects: review.Verdict == reply.Reject,
		Report: workspace.EvidenceRef(s.taskID(), export.CriticReportFile), Hash: subject.Hash(),
	}
	for _, finding := range policy.BlockingFirst(review.Findings, mostFindings) {
		critique.Findings = append(critique.Findings, task.FirstLine(finding.Summary, 300))
	}
	return critique
}

func (s *laneSession) reportOn(subject *portfolio.Candidate, review reply.Review) string {
	var report strings.Builder
	fmt.Fprintf(&report, "%s\n\n- Candidate: `%s`, at `%s`\n- Critic: %s\n- Verdict: **%s**\n\n## Findings\n\n",
		task.Markdown(subject.Summary), subject.ID, subject.Hash(), task.MarkdownLine(s.called.Agent), review.Verdict)
	for _, finding := range review.Findings {
		fmt.Fprintf(&report, "- **%s** (%s): %s\n", finding.Severity, task.MarkdownLine(finding.ID), task.MarkdownLine(finding.Summary))
	}
	if len(review.Findings) == 0 {
		report.WriteString("None.\n")
	}
	return report.String()
}
