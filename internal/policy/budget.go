package policy

import "fmt"

// Usage is a number of agent runs, and what they cost.
type Usage struct {
	Runs    int     `json:"runs"`
	CostUSD float64 `json:"cost_usd"`
}

// LaneBudget is what the lanes may use in this UTC day, and what they have.
type LaneBudget struct {
	// Enabled says that the config has a factory block.
	Enabled bool `json:"enabled"`
	// Cap has no limit on cost if that is 0.
	Cap Usage `json:"cap"`
	// Pilot and Others are what the pilot and all other lanes have used.
	Pilot  Usage `json:"pilot"`
	Others Usage `json:"others"`
	// Kept is the share of the cap that only the pilot may use; 0 while it has no work.
	Kept float64 `json:"kept_for_pilot"`
}

// Used returns what all lanes have used.
func (b LaneBudget) Used() Usage {
	return Usage{Runs: b.Pilot.Runs + b.Others.Runs, CostUSD: b.Pilot.CostUSD + b.Others.CostUSD}
}

// Refuses says why a lane may not have one more agent run today, or "" if it may.
func (b LaneBudget) Refuses(lane Lane) string {
	used, share, capsCost := b.Used(), 1-b.Kept, b.Cap.CostUSD > 0
	switch {
	case !b.Enabled:
		return "dogged.yaml has no factory block"
	case used.Runs >= b.Cap.Runs:
		return fmt.Sprintf("the factory's %d runs for today are used", b.Cap.Runs)
	case capsCost && used.CostUSD >= b.Cap.CostUSD:
		return fmt.Sprintf("the factory's $%.2f for today is spent", b.Cap.CostUSD)
	case lane == LanePilot:
		return ""
	case float64(b.Others.Runs+1) > share*float64(b.Cap.Runs), capsCost && b.Others.CostUSD >= share*b.Cap.CostUSD:
		return "the rest of today's budget is kept for the pilot"
	default:
		return ""
	}
}
