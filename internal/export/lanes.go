package export

import (
	"time"

	"dogged/internal/config"
	"dogged/internal/lanes"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/workspace"
)

// nextRuns is how many of the coming sweeps are listed.
const nextRuns = 3

// Lanes is what a sweep would do now: what `dogged lanes --json` prints.
type Lanes struct {
	Lanes []Lane `json:"lanes"`
	// Budget is today's.
	Budget                policy.LaneBudget `json:"budget"`
	DiscoveryFloorCounter int               `json:"discoveryFloorCounter"`
	WorkspaceIdle         bool              `json:"workspaceIdle"`
	LastSweep             ledger.Sweep      `json:"last_sweep,omitzero"`
	NextRuns              []time.Time       `json:"next_runs"`
	// Learnings are what lane 7 keeps for later prompts.
	Learnings []string `json:"learnings"`
}

// Lane is one lane as it stands.
type Lane struct {
	Lane       policy.Lane  `json:"lane"`
	Name       string       `json:"name"`
	Class      policy.Class `json:"class"`
	NeedsAgent bool         `json:"needs_agent"`
	// Skip says why a sweep would skip the lane; it is empty if the lane would run.
	Skip         string    `json:"skip"`
	RestingUntil time.Time `json:"resting_until,omitzero"`
	// Last is the lane's latest task, or nil.
	Last *ledger.Task `json:"last"`
}

// ReadLanes reads the Lanes from the ledger.
func ReadLanes(ws *workspace.Workspace, l *ledger.Ledger, cfg *config.Config, now time.Time) (Lanes, error) {
	s, err := lanes.Survey(ws, l, cfg, now)
	if err != nil {
		return Lanes{}, err
	}
	factory, err := l.Factory()
	if err != nil {
		return Lanes{}, err
	}
	out := Lanes{
		Budget: s.Budget, DiscoveryFloorCounter: s.Board.FloorCounter, WorkspaceIdle: s.Board.Idle,
		NextRuns: cfg.Lanes().NextRuns(now, nextRuns), Learnings: append([]string{}, factory.Learnings...),
	}
	for _, number := range policy.Lanes() {
		lane := Lane{Lane: number, Name: number.Name(), Class: number.Class(), NeedsAgent: number.NeedsAgent(), Skip: s.Skip(number)}
		if s.Board.Resting(number, now) {
			lane.RestingUntil = s.Board.Rests[number].Until
		}
		last, err := l.LastLaneTask(number)
		if err != nil {
			return Lanes{}, err
		}
		if last.ID != "" {
			lane.Last = &last
		}
		out.Lanes = append(out.Lanes, lane)
	}
	out.LastSweep, err = l.LastSweep()
	return out, err
}
