package policy

import (
	"fmt"
	"slices"
)

// Course is all that the rules remember of one task. Its methods take in what happened and
// return the next Move; the workflow only carries the moves out.
type Course struct {
	Rules   Rules   `json:"rules"`
	Profile Profile `json:"profile"`
	// Metric is nil if the task has none.
	Metric *Metric `json:"metric,omitempty"`

	Iterations int `json:"iterations"`
	// Uncounted iterations came before a fresh budget, or were reserved and never ran.
	Uncounted  int `json:"uncounted,omitempty"`
	Extensions int `json:"extensions,omitempty"`

	Approach Approach `json:"approach"`
	// Tried holds the inputs hash of each different plan that has run.
	Tried []string `json:"tried,omitempty"`
	// Ended counts the approaches that have ended on the present budget.
	Ended     int  `json:"ended,omitempty"`
	Replanned bool `json:"replanned,omitempty"`
	// Confirmed says that a check or an exit code showed the latest failure.
	Confirmed    bool   `json:"confirmed,omitempty"`
	BlockerTests int    `json:"blocker_tests,omitempty"`
	Search       Search `json:"search,omitzero"`

	Last    Checkpoint `json:"last"`
	Best    Checkpoint `json:"best"`
	Trees   []string   `json:"trees,omitempty"`
	Outputs []string   `json:"outputs,omitempty"`

	// Requests counts the executor's requests for leave within the present iteration.
	Requests int     `json:"requests,omitempty"`
	Repairs  Repairs `json:"repairs,omitzero"`
}

// Approach is one plan, and the counters that reset with it.
type Approach struct {
	Number int    `json:"number"`
	Slug   string `json:"slug"`
	Plan   string `json:"plan,omitempty"`
	// Hash is the approach's InputsHash.
	Hash string `json:"hash"`

	Stalls    int `json:"stalls,omitempty"`
	Fruitless int `json:"fruitless,omitempty"`
	// Motion counts the fruitless iterations, since the last improvement, that changed something.
	Motion int `json:"motion,omitempty"`
	// Failure is the failure kind, once the approach has ended.
	Failure string `json:"failure,omitempty"`
	// Dropped says that the next approach restarts from the best checkpoint.
	Dropped bool `json:"dropped,omitempty"`
}

// ID returns the approach's id: AP-01, AP-02, ...
func (a Approach) ID() string { return fmt.Sprintf("AP-%02d", a.Number) }

// Step is one thing that a task can do next.
type Step string

// The steps.
const (
	StepLookup      Step = "lookup"
	StepAttempt     Step = "attempt"
	StepReview      Step = "review"
	StepRepair      Step = "repair"
	StepReplan      Step = "replan"
	StepDiminishing Step = "diminishing"
	// StepEscalate asks the critic for a way on, when every plan is a known anti-pattern.
	StepEscalate Step = "escalate"
	StepBlocker  Step = "blocker"
	// StepBlocked waits for a person's answer to a blocker.
	StepBlocked Step = "blocked"
	// StepRest waits out retry-planned.
	StepRest Step = "rest"
	StepEnd  Step = "end"
)

// Move is the next step and, if that is the end, the state and reason.
type Move struct {
	Step   Step   `json:"step"`
	State  State  `json:"state,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// End returns the move that ends a task.
func End(state State, reason string) Move { return Move{Step: StepEnd, State: state, Reason: reason} }

// Limits returns the limits of the task's present profile.
func (c *Course) Limits() Limits { return c.Rules.Profiles.Of(c.Profile) }

// Budget returns the number of the last iteration that the task may run.
func (c *Course) Budget() int { return c.Uncounted + c.Limits().MaxIterations*(1+c.Extensions) }

// Left returns how many iterations remain.
func (c *Course) Left() int { return max(0, c.Budget()-c.Iterations) }

// HasBaseline reports whether the work has been measured before any iteration.
func (c *Course) HasBaseline() bool { return c.Last.Commit != "" }

// SetBaseline takes in the checks and the metric as they stand before any work.
func (c *Course) SetBaseline(baseline Checkpoint) {
	c.Best = baseline
	c.remember(baseline)
}

// DropBaseline forgets the measurements, for a task that reopens on another base.
func (c *Course) DropBaseline() { c.Last, c.Best = Checkpoint{}, Checkpoint{} }

// RestartFromBest notes that the worktree is back at the best checkpoint.
func (c *Course) RestartFromBest() { c.Last, c.Approach.Dropped = c.Best, false }

func (c *Course) remember(point Checkpoint) {
	if c.asGoodAsBest(point) {
		c.Best = point
	}
	c.Last = point
	c.Trees = appendNew(c.Trees, point.Tree)
	if !point.AllPassed() {
		c.Outputs = appendNew(c.Outputs, point.Output)
	}
}

func (c *Course) asGoodAsBest(point Checkpoint) bool {
	switch {
	case c.Metric == nil || (point.Score == nil && c.Best.Score == nil):
		return point.Passing() >= c.Best.Passing()
	case point.Score == nil || c.Best.Score == nil:
		return point.Score != nil
	}
	if gain := c.Metric.gain(*point.Score, *c.Best.Score); gain != 0 {
		return gain > 0
	}
	return point.Passing() >= c.Best.Passing()
}

func appendNew(set []string, item string) []string {
	if slices.Contains(set, item) {
		return set
	}
	return append(set, item)
}

// Reopen prepares the course for a retry of a task that stopped at the given move, and returns
// where it goes on. A task with nothing left gets a fresh budget, and a person's word overrides
// the anti-pattern registry.
func (c *Course) Reopen(stopped Move, byPerson bool) Move {
	c.Search = Search{Override: byPerson}
	c.Requests = 0
	// Only a step that spends an iteration needs one: a retry of any other repeats just that step.
	if stopped.Step != StepReview && stopped.Step != StepBlocker {
		c.refill()
	}
	if stopped.Step == StepRest {
		return Move{Step: StepLookup}
	}
	if stopped.Step != StepEnd && stopped.Step != StepBlocked {
		return stopped
	}
	c.Ended, c.BlockerTests = 0, 0
	switch {
	case c.Approach.Failure != "":
		return Move{Step: StepReplan}
	case c.repairing() && c.RoundsAvailable() > 0:
		return Move{Step: StepRepair}
	default:
		c.Approach.Stalls, c.Approach.Fruitless, c.Approach.Motion = 0, 0, 0
		return Move{Step: StepLookup}
	}
}

func (c *Course) refill() {
	if c.Left() == 0 {
		c.Uncounted, c.Extensions, c.Ended = c.Iterations, 0, 0
	}
	if c.Repairs.Rounds >= c.Rules.RepairRounds {
		c.Repairs.Rounds = 0
	}
}
