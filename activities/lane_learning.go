package activities

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dogged/internal/lanes"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
)

// mostLessons is how many tasks' lessons one prompt holds. The rest wait for the next sweep.
const mostLessons = 30

// lessons returns those after a cursor, and the cursor's next place. A later try gets the same
// ones, since it takes up the agent that was shown them.
func (s *laneSession) lessons(cursor func(ledger.Factory) int64) (lessons []task.Lesson, last int64, err error) {
	factory, err := s.ledger.Factory()
	if err != nil {
		return nil, 0, err
	}
	last = cursor(factory)
	lessons, err = once(s.path("lessons.json"), func() ([]task.Lesson, error) { return s.ledger.Lessons(last, mostLessons) })
	if len(lessons) > 0 {
		last = lessons[len(lessons)-1].Seq
	}
	return lessons, last, err
}

// Learning is lane 7: the reporter distils lessons into the learnings that later prompts carry.
func (l *Lanes) Learning(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return l.routine(ctx, in, func(ctx context.Context, s *laneSession) (Worked, error) {
		lessons, last, err := s.lessons(func(f ledger.Factory) int64 { return f.Learned })
		if err != nil {
			return Worked{}, err
		}
		learned, err := askAs[reply.Learned](ctx, s, policy.Reporter, prompt.Report, prompt.Dossier{Lessons: lessons})
		if err != nil {
			return Worked{}, err
		}
		return s.store(func(c *ledger.Change) (string, policy.Yield) {
			fresh := slices.DeleteFunc(learned.Learnings, func(learning string) bool { return slices.Contains(c.Learnings, learning) })
			kept := append(slices.DeleteFunc(c.Learnings, func(learning string) bool { return slices.Contains(learned.Obsolete, learning) }), fresh...)
			c.Learnings, c.Learned, c.Findings = kept[max(0, len(kept)-s.settings.MaxLearnings):], last, c.Findings+len(fresh)
			s.seedTheme(c, learned.Theme)
			return fmt.Sprintf("tasks read: %d; new learnings: %d", len(lessons), len(fresh)), yieldIf(len(fresh) > 0)
		})
	})
}

func (s *laneSession) seedTheme(c *ledger.Change, theme string) {
	if strings.TrimSpace(s.settings.Theme) != "" {
		c.SeedTheme(theme, s.began)
	}
}

// Refill has the reporter write seeds for the next sweep: a theme for Discovery, and a challenger
// for the Top-N.
func (l *Lanes) Refill(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return l.routine(ctx, in, func(ctx context.Context, s *laneSession) (Worked, error) {
		known, err := s.ledger.Portfolio()
		if err != nil {
			return Worked{}, err
		}
		seeds, err := askAs[reply.Seeds](ctx, s, policy.Reporter, prompt.Report, prompt.Dossier{Others: known[:min(len(known), mostCompared)]})
		if err != nil {
			return Worked{}, err
		}
		challenger := lanes.Substantiate(ctx, []reply.Idea{seeds.Challenger}, s.settings.Sources)[0]
		return s.store(func(c *ledger.Change) (string, policy.Yield) {
			s.seedTheme(c, seeds.Theme)
			challenged := false
			if challenger.Title != "" && !c.Resting(policy.LanePortfolio, s.began) {
				_, challenged = c.Portfolio.Add(challenger, s.taskID(), s.began)
			}
			return seeds.Summary, yieldIf(challenged || seeds.Theme != "")
		})
	})
}
