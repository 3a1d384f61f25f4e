package policy

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// SweepRules are the numbers that steer the dispatcher.
type SweepRules struct {
	// Floor is the count of cycles from which Discovery goes first.
	Floor  int
	Cycles int
	// ParkedPilots is how many pilots may wait on a person before no more start.
	ParkedPilots int
	// ReviewAfter is how many tasks' lessons a prompt self-review needs.
	ReviewAfter int
}

// Situation is the workspace as a cycle finds it.
type Situation struct {
	Now    time.Time
	Rules  SweepRules
	Board  Board
	Budget LaneBudget
	Theme  string

	Paused, HasAgent bool
	// UsersBusy says that a user's task is running, ready to run, or waiting out a rate limit.
	UsersBusy bool
	// Working lists the lanes that have a task still working.
	Working []Lane

	Inputs
}

// Inputs are what the lanes have to work on.
type Inputs struct {
	// Unscored counts the new or changed candidates.
	Unscored int
	// These are ids of Top-N candidates, or empty: the best that is not criticised as it now is, the
	// one whose critique is oldest, and the best that is validated and has no pilot.
	Uncriticised, OldestCritique, Unpiloted string
	ParkedPilots                            int
	// Unreviewed and Unlearned count the tasks whose lessons lanes 2 and 7 have yet to see.
	Unreviewed, Unlearned int
	// Unfiled counts the failures to file and the entries to archive.
	Unfiled       int
	Untidy        bool
	Verifications int
	News          bool
}

// NextLane returns the lane of a sweep's next cycle, given those of its cycles so far. After the
// last it returns LaneRefill if the reporter is to be asked for seeds, and then 0.
func (s Situation) NextLane(ran []Lane) Lane {
	if slices.Contains(ran, LaneRefill) {
		return 0
	}
	switch due := s.due(ran); {
	case due != 0 && len(ran) < s.Rules.Cycles:
		return due
	case due == 0 && s.wantsReporter():
		return LaneRefill
	default:
		return 0
	}
}

func (s Situation) due(ran []Lane) Lane {
	if s.atFloor() && s.barred(LaneDiscovery) == "" {
		return LaneDiscovery
	}
	for _, lane := range Lanes() {
		if !slices.Contains(ran, lane) && s.Skip(lane) == "" {
			return lane
		}
	}
	return 0
}

func (s Situation) atFloor() bool { return s.Theme != "" && s.Board.FloorCounter >= s.Rules.Floor }

func (s Situation) wantsReporter() bool {
	canSeed := (s.Theme != "" && !s.Board.Resting(LaneDiscovery, s.Now)) || !s.Board.Resting(LanePortfolio, s.Now)
	return s.Board.Findings != s.Board.Refilled && canSeed && cmp.Or(s.barred(LaneRefill), s.rests(LaneRefill)) == ""
}

// Skip says why a sweep would skip a lane, or "" if it would run it.
func (s Situation) Skip(lane Lane) string {
	if lane == LaneDiscovery && s.atFloor() {
		return s.barred(lane)
	}
	return cmp.Or(s.barred(lane), s.rests(lane), s.lacks(lane))
}

// HeldBack says why no lane may call an agent just now, whatever the budget, or "".
func (s Situation) HeldBack() string {
	switch {
	case s.UsersBusy:
		return "your tasks go first"
	case s.Paused:
		return "agent work is paused"
	default:
		return ""
	}
}

func (s Situation) barred(lane Lane) string {
	switch {
	case slices.Contains(s.Working, lane):
		return "its last task is still working"
	case !lane.NeedsAgent():
		return ""
	case s.Budget.Enabled && !s.HasAgent:
		return "no agent is configured"
	default:
		return cmp.Or(s.Budget.Refuses(lane), s.HeldBack())
	}
}

func (s Situation) rests(lane Lane) string {
	rest := s.Board.Rests[lane]
	// Having found nothing in old work is no reason to leave new work waiting.
	isNew := (lane == LaneCritic && s.Uncriticised != "" && !rest.Failed) || (lane == LaneDiscovery && s.Theme != s.Board.Theme)
	switch {
	case isNew || !s.Board.Resting(lane, s.Now):
		return ""
	case rest.Failed:
		return "resting, since its last task did not complete"
	default:
		return "resting, since it found nothing"
	}
}

func (s Situation) lacks(lane Lane) string {
	unless := func(has bool, lack string) string {
		if has {
			return ""
		}
		return lack
	}
	switch lane {
	case LanePortfolio:
		return unless(s.Unscored > 0, "no new or changed candidate")
	case LanePrompts:
		return unless(s.Unreviewed >= s.Rules.ReviewAfter, fmt.Sprintf("%d of %d ended tasks with new lessons", s.Unreviewed, s.Rules.ReviewAfter))
	case LaneCritic:
		return unless(s.Uncriticised != "" || s.Board.Seeds.Critique != "", "nothing in the Top-N is uncriticised, and no seed")
	case LaneAntiPatterns:
		return unless(s.Unfiled > 0, "no unfiled failure or expired entry")
	case LaneDiscovery:
		return cmp.Or(unless(s.Theme != "", "factory.theme is not set"), unless(s.Theme != s.Board.Theme || s.Board.Seeds.Theme != "",
			fmt.Sprintf("no seed, and the floor is at %d of %d", s.Board.FloorCounter, s.Rules.Floor)))
	case LanePilot:
		return cmp.Or(unless(s.Unpiloted != "", "no validated candidate lacks a pilot"),
			unless(s.ParkedPilots < s.Rules.ParkedPilots, fmt.Sprintf("%d pilots wait for your answer", s.ParkedPilots)))
	case LaneLearning:
		return unless(s.Unlearned > 0, "no unprocessed lesson")
	case LaneCleanup:
		return unless(s.Untidy, "nothing to clean, and no backup due")
	case LaneVerification:
		return unless(s.Verifications > 0, "no pending verification")
	default:
		return unless(s.News, "nothing new")
	}
}

// PilotHasWork reports whether a pilot is working, or one could start.
func (s Situation) PilotHasWork() bool {
	return slices.Contains(s.Working, LanePilot) || cmp.Or(s.rests(LanePilot), s.lacks(LanePilot)) == ""
}
