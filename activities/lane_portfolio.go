package activities

import (
	"context"
	"fmt"
	"slices"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/prompt"
	"dogged/internal/reply"
)

// mostScored is how many new or changed candidates one review is shown.
const mostScored = 25

// PortfolioReview is lane 1: the commander scores what is new or changed, and the ranks follow.
func (l *Lanes) PortfolioReview(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return l.routine(ctx, in, func(ctx context.Context, s *laneSession) (Worked, error) {
		contenders, err := s.ledger.Contenders()
		if err != nil {
			return Worked{}, err
		}
		due := contenders.Where(func(c *portfolio.Candidate) bool { return c.Changed })
		if due = due[:min(len(due), mostScored)]; len(due) == 0 {
			return s.storeNote("no candidate is left to score")
		}
		others := contenders.Where(func(c *portfolio.Candidate) bool { return c.Status == portfolio.Top && !c.Changed })
		review, err := askAs[reply.PortfolioReview](ctx, s, policy.Commander, prompt.PortfolioReview, prompt.Dossier{Subjects: due, Others: others})
		if err != nil {
			return Worked{}, err
		}
		if !slices.ContainsFunc(review.Scores, func(score reply.Score) bool { return due.Find(score.ID) != nil }) {
			return Worked{Note: "the reply scores none of the candidates that it was given"}, nil
		}
		return s.store(func(c *ledger.Change) (string, policy.Yield) {
			return fmt.Sprintf("candidates scored: %d", s.rescore(c.Portfolio, review.Scores)), policy.FoundSomething
		})
	})
}

func (s *laneSession) rescore(candidates portfolio.Portfolio, scores []reply.Score) int {
	scored := map[string]bool{}
	for _, score := range scores {
		if c := candidates.Find(score.ID); c != nil && c.Status != portfolio.Rejected && !scored[c.ID] {
			c.Rescore(portfolio.Score{TS: s.began, Score: *score.Score, Reason: score.Reason, TaskID: s.taskID()})
			c.Changed, scored[c.ID] = false, true
		}
	}
	return len(scored)
}
