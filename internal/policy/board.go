package policy

import (
	"slices"
	"time"
)

// Board is all that the dispatcher's rules remember from one sweep to the next.
type Board struct {
	// FloorCounter counts the cycles since Discovery last started.
	FloorCounter int `json:"floor_counter"`
	// Theme is the one with which Discovery last started.
	Theme string        `json:"theme,omitempty"`
	Seeds Seeds         `json:"seeds,omitzero"`
	Rests map[Lane]Rest `json:"rests,omitempty"`
	// Findings counts the times that there were new candidates or learnings, and Refilled is that
	// count when the reporter was last asked for seeds.
	Findings int `json:"findings,omitempty"`
	Refilled int `json:"refilled,omitempty"`
	// Idle says that the last refill found no seed, and WentIdle is when that last began.
	Idle     bool      `json:"idle,omitempty"`
	WentIdle time.Time `json:"went_idle,omitzero"`
}

// Seeds are work for the next sweep. The third seed, a challenger, is simply a new candidate.
type Seeds struct {
	// Theme is for Discovery.
	Theme string `json:"theme,omitempty"`
	// Critique is the id of a candidate for the critic.
	Critique string `json:"critique,omitempty"`
}

// Rest is a lane's pause after it found nothing.
type Rest struct {
	// Strikes counts such runs in a row.
	Strikes int       `json:"strikes"`
	Until   time.Time `json:"until"`
	// Failed says that the last did not merely find nothing.
	Failed bool `json:"failed,omitempty"`
}

// Resting reports whether a lane rests at a time.
func (b *Board) Resting(lane Lane, now time.Time) bool { return now.Before(b.Rests[lane].Until) }

// Yield is what came of a lane's task.
type Yield int

// The yields.
const (
	FoundSomething Yield = iota
	FoundNothing
	DidNotFinish
)

// Finished takes in the end of a lane's task. A lane that costs money and has nothing to show
// rests, for longer each time.
func (b *Board) Finished(lane Lane, yield Yield, rests []time.Duration, now time.Time) {
	if yield == FoundSomething && lane.NeedsAgent() {
		b.Idle = false
	}
	if yield == FoundSomething || !lane.NeedsAgent() || len(rests) == 0 {
		delete(b.Rests, lane)
		return
	}
	if b.Rests == nil {
		b.Rests = map[Lane]Rest{}
	}
	strikes := b.Rests[lane].Strikes + 1
	b.Rests[lane] = Rest{Strikes: strikes, Until: now.Add(rests[min(strikes, len(rests))-1]), Failed: yield == DidNotFinish}
}

// Started takes in the start of a lane's task, and spends the seed that it works on.
func (b *Board) Started(lane Lane, s Situation) {
	switch {
	case lane == LaneRefill:
		b.Refilled = b.Findings
		return
	case lane == LaneDiscovery:
		b.FloorCounter, b.Theme, b.Seeds.Theme = 0, s.Theme, ""
		return
	case lane == LaneCritic && s.Uncriticised == "":
		b.Seeds.Critique = ""
	}
	b.FloorCounter++
}

// SeedTheme seeds Discovery, unless it rests or has a seed.
func (b *Board) SeedTheme(theme string, now time.Time) {
	if b.Seeds.Theme == "" && !b.Resting(LaneDiscovery, now) {
		b.Seeds.Theme = theme
	}
}

// Refill ends a sweep in which every lane has run or been skipped: it plants the seeds that the
// reporter did not, and finds the workspace idle if there are none.
func (b *Board) Refill(s Situation, ran []Lane) {
	if cutShort := s.due(ran) != 0 && !slices.Contains(ran, LaneRefill); cutShort || s.HeldBack() != "" {
		return
	}
	b.Seeds = s.Board.Seeds // less any whose theme or candidate is gone
	if s.Budget.Enabled {
		b.SeedTheme(s.Theme, s.Now)
		if !b.Resting(LaneCritic, s.Now) {
			b.Seeds.Critique = s.OldestCritique
		}
	}
	hasChallenger := s.Unscored > 0 && !b.Resting(LanePortfolio, s.Now)
	idle := !s.Budget.Enabled || (b.Seeds == Seeds{} && !hasChallenger)
	if idle && !b.Idle {
		b.WentIdle = s.Now
	}
	b.Idle = idle
}
