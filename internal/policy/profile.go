package policy

import (
	"regexp"
	"time"
)

// Profile names how hard a task tries.
type Profile string

// The profiles, from least to most persistent.
const (
	Standard   Profile = "standard"
	Persistent Profile = "persistent"
	Exhaustive Profile = "exhaustive"
)

// Options lists the profiles.
func (Profile) Options() []Profile { return []Profile{Standard, Persistent, Exhaustive} }

// UnmarshalText accepts a profile's name in any letter case.
func (p *Profile) UnmarshalText(text []byte) (err error) {
	*p, err = Choose("profile", string(text), p.Options()...)
	return err
}

// Limits are the numbers of one profile. They count iterations and approaches, never money.
type Limits struct {
	MaxIterations int `json:"max_iterations"`
	// Stalls in a row that end an approach.
	Stalls int `json:"stalls"`
	// Fruitless iterations in a row that end any approach but the first.
	Fruitless int `json:"fruitless"`
	// Approaches that may end before the Blocker Test.
	Approaches int `json:"approaches"`
	// Diminishing is how many changes without improvement mean diminishing returns.
	Diminishing int `json:"diminishing"`
}

// Profiles is the profile table.
type Profiles struct {
	Standard   Limits `json:"standard"`
	Persistent Limits `json:"persistent"`
	Exhaustive Limits `json:"exhaustive"`
}

// Of returns one profile's limits.
func (t Profiles) Of(p Profile) Limits {
	switch p {
	case Standard:
		return t.Standard
	case Exhaustive:
		return t.Exhaustive
	default:
		return t.Persistent
	}
}

// Rules are the numbers that steer one task. A task copies them when it starts, so that a later
// edit of the config cannot change what its workflow decides on replay.
type Rules struct {
	Profiles Profiles `json:"profiles"`
	// RepairRounds is how many repairs one task may have.
	RepairRounds int `json:"repair_rounds"`
	// ApprovalRequests is how often an executor may ask leave within one iteration.
	ApprovalRequests int `json:"approval_requests"`
	// Extensions is how often an approved blocker may add a profile's budget.
	Extensions int `json:"extensions"`
	// SkipAt is the count of failures from which an approach is skipped.
	SkipAt int `json:"skip_at"`
	// RetryDelay is how long a task stays retry-planned.
	RetryDelay time.Duration `json:"retry_delay"`
}

// DefaultRules returns the rules of a workspace with no config.
func DefaultRules() Rules {
	return Rules{
		Profiles: Profiles{
			Standard:   Limits{MaxIterations: 12, Stalls: 4, Fruitless: 4, Approaches: 4, Diminishing: 2},
			Persistent: Limits{MaxIterations: 20, Stalls: 5, Fruitless: 5, Approaches: 6, Diminishing: 3},
			Exhaustive: Limits{MaxIterations: 30, Stalls: 6, Fruitless: 6, Approaches: 8, Diminishing: 4},
		},
		RepairRounds:     10,
		ApprovalRequests: 3,
		Extensions:       2,
		SkipAt:           3,
		RetryDelay:       time.Hour,
	}
}

var profileLine = regexp.MustCompile(`(?im)^[ \t]*persistence:[ \t]*([\w-]+)[ \t\r]*$`)

// ProfileInGoal returns the profile that a line "persistence: NAME" of the goal asks for, or "".
func ProfileInGoal(goal string) (Profile, error) {
	var p Profile
	if match := profileLine.FindStringSubmatch(goal); match != nil {
		err := p.UnmarshalText([]byte(match[1]))
		return p, err
	}
	return p, nil
}
