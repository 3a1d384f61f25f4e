package activities

import (
	"context"
	"fmt"
	"strings"

	"dogged/internal/lanes"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
)

// mostCompared is how many of the portfolio's candidates an agent that proposes new ones is shown.
const mostCompared = 120

// Discovery is lane 5: the commander looks for new candidates, in the sources and on the web.
func (l *Lanes) Discovery(ctx context.Context, in LaneCall) (Result[Worked], error) {
	in.WebSearch = true
	return l.routine(ctx, in, func(ctx context.Context, s *laneSession) (Worked, error) {
		known, err := s.ledger.Portfolio()
		if err != nil {
			return Worked{}, err
		}
		if err := s.admitAs(ctx, policy.Commander); err != nil {
			return Worked{}, err
		}
		sources, err := once(s.path("sources.json"), func() ([]prompt.Source, error) {
			return lanes.ReadSources(ctx, s.settings.Sources), context.Cause(ctx)
		})
		if err != nil {
			return Worked{}, err
		}
		dossier := prompt.Dossier{Seed: s.job.Seed, Sources: sources, Others: known[:min(len(known), mostCompared)]}
		found, err := brief[reply.Discovery](ctx, s, prompt.Discovery, dossier)
		if err != nil {
			return Worked{}, err
		}
		ideas := lanes.Substantiate(ctx, found.Candidates, s.settings.Sources)
		if ctx.Err() != nil { // every link would look dead
			return Worked{}, context.Cause(ctx)
		}
		return s.store(func(c *ledger.Change) (string, policy.Yield) {
			var added []string
			for _, idea := range ideas {
				if _, isNew := c.Portfolio.Add(idea, s.taskID(), s.began); isNew {
					added = append(added, idea.Title)
					c.Findings++
				}
			}
			return describeFinds(added, sources), yieldIf(len(added) > 0)
		})
	})
}

func describeFinds(titles []string, sources []prompt.Source) string {
	note := "found nothing new"
	if len(titles) > 0 {
		note = "found " + strings.Join(titles, "; ")
	}
	for _, source := range sources {
		if source.Error != "" {
			note += fmt.Sprintf(". Could not read %s: %s", source.URL, source.Error)
		}
	}
	return note
}
