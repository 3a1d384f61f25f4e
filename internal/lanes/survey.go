// Package lanes is what the fallback lanes do apart from calling agents: it finds what each has to
// work on, makes their tasks, takes in how those end, and does the work that needs no agent.
package lanes

import (
	"errors"
	"strings"
	"time"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/workspace"
)

// Survey reads all that a cycle decides by.
func Survey(ws *workspace.Workspace, l *ledger.Ledger, cfg *config.Config, now time.Time) (policy.Situation, error) {
	factory, err := l.Factory()
	if err != nil {
		return policy.Situation{}, err
	}
	s, err := glance(l, cfg, factory, now)
	errs := [7]error{err}
	s.Unreviewed, errs[1] = l.CountLessons(factory.Reviewed)
	s.Unlearned, errs[2] = l.CountLessons(factory.Learned)
	s.Untidy, errs[3] = untidy(ws, l, factory.LastDone[policy.LaneCleanup], now)

	backlog, err := l.RegistryBacklog(cfg.RegistryExpiry(now))
	s.Unfiled, errs[4] = backlog.Filed+backlog.Archived, err
	pending, err := l.VerificationsOf("")
	s.Verifications, errs[5] = len(pending), err
	news, err := l.News()
	s.News, errs[6] = news > factory.Digested || factory.WentIdle.After(factory.LastDone[policy.LaneDigest]), err
	return s, errors.Join(errs[:]...)
}

// Glance is the part of a Survey that says whether a lane may call an agent. It is cheap enough
// for the gate.
func Glance(l *ledger.Ledger, cfg *config.Config, now time.Time) (policy.Situation, error) {
	factory, err := l.Factory()
	if err != nil {
		return policy.Situation{}, err
	}
	return glance(l, cfg, factory, now)
}

func glance(l *ledger.Ledger, cfg *config.Config, factory ledger.Factory, now time.Time) (policy.Situation, error) {
	settings := cfg.Lanes()
	s := policy.Situation{
		Now: now, Rules: settings.SweepRules(), Board: factory.Board, Theme: strings.TrimSpace(settings.Theme),
		HasAgent: len(cfg.Candidates(policy.Executor, cfg.Defaults.Routing)) > 0,
		Budget:   policy.LaneBudget{Enabled: cfg.Factory != nil, Cap: policy.Usage{Runs: settings.MaxRunsPerDay, CostUSD: settings.MaxCostUSDPerDay}},
	}
	var errs [5]error
	s.Paused, errs[0] = l.Paused()
	s.UsersBusy, errs[1] = l.UsersBusy()
	s.Budget.Pilot, s.Budget.Others, errs[2] = l.LaneUsage(now)

	contenders, err := l.Contenders()
	s.Inputs, errs[3] = contenders.Inputs(), err
	if contenders.Find(s.Board.Seeds.Critique) == nil {
		s.Board.Seeds.Critique = ""
	}
	if s.Theme == "" {
		s.Board.Seeds.Theme = ""
	}
	open, err := l.OpenLaneTasks()
	errs[4] = err
	for _, t := range open {
		if t.Phase == policy.Working {
			s.Working = append(s.Working, t.Lane)
		} else if t.Lane == policy.LanePilot {
			s.ParkedPilots++
		}
	}
	if s.PilotHasWork() {
		s.Budget.Kept = settings.PilotShare
	}
	return s, errors.Join(errs[:]...)
}
