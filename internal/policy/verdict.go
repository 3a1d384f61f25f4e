package policy

import (
	"cmp"
	"slices"
)

// Verdict is what came of one iteration.
type Verdict string

// The verdicts.
const (
	VerdictFailed   Verdict = "failed"
	VerdictComplete Verdict = "complete"
	VerdictStall    Verdict = "stall"
	VerdictProgress Verdict = "progress"
)

// NoteReplanTriggered marks the last row of an approach that stalled.
const NoteReplanTriggered = "replan-triggered"

// The failure kinds that Dogged itself gives. An executor may name others, such as dep-missing.
const (
	FailureStall       = "stall"
	FailureTimeout     = "timeout"
	FailureAgentError  = "agent-error"
	FailureGaveUp      = "gave-up"
	FailureFruitless   = "fruitless"
	FailureDiminishing = "diminishing"
)

// Iteration is what one executor run and the checks after it showed.
type Iteration struct {
	Checkpoint Checkpoint `json:"checkpoint"`
	// Crashed says that the agent exited non-zero or timed out.
	Crashed bool `json:"crashed,omitempty"`
	// GaveUp says that the agent replied failed, or asked leave once too often.
	GaveUp bool `json:"gave_up,omitempty"`
	// Continues says that the agent replied continue.
	Continues   bool   `json:"continues,omitempty"`
	FailureKind string `json:"failure_kind,omitempty"`
}

func (it Iteration) failureKind() string {
	if it.Crashed {
		return cmp.Or(it.FailureKind, FailureAgentError)
	}
	return cmp.Or(it.FailureKind, FailureGaveUp)
}

// Attempted takes in an iteration. If the move is StepReview, the verdict stands only until the
// review passes and makes it complete.
func (c *Course) Attempted(it Iteration) (Verdict, Move) {
	c.Iterations++
	c.Tried = appendNew(c.Tried, c.Approach.Hash)
	verdict := c.verdict(it)
	c.count(verdict, verdict == VerdictProgress && c.improves(it.Checkpoint))
	c.absorb(it)
	if verdict != VerdictFailed && it.Checkpoint.AllPassed() && !it.Continues {
		return verdict, Move{Step: StepReview}
	}

	a, limits := &c.Approach, c.Limits()
	a.Dropped = a.Number > 1 && a.Fruitless >= limits.Fruitless
	switch {
	case verdict == VerdictFailed:
		c.endApproach(it.failureKind())
	case a.Stalls >= limits.Stalls:
		c.endApproach(FailureStall)
	case a.Dropped:
		c.endApproach(FailureFruitless)
	}
	return verdict, c.next()
}

func (c *Course) verdict(it Iteration) Verdict {
	switch {
	case it.Crashed || it.GaveUp:
		return VerdictFailed
	case slices.Contains(c.Trees, it.Checkpoint.Tree):
		return VerdictStall
	default:
		return VerdictProgress
	}
}

func (c *Course) improves(point Checkpoint) bool {
	if c.Metric != nil {
		return point.Score != nil && (c.Best.Score == nil || c.Metric.beats(*point.Score, *c.Best.Score))
	}
	repeats := !point.AllPassed() && slices.Contains(c.Outputs, point.Output)
	return !repeats && !point.breaks(c.Last)
}

func (c *Course) count(verdict Verdict, improved bool) {
	a := &c.Approach
	if improved {
		a.Stalls, a.Fruitless, a.Motion = 0, 0, 0
		return
	}
	a.Fruitless++
	if verdict == VerdictStall {
		a.Stalls++
		return
	}
	a.Stalls = 0
	if verdict == VerdictProgress {
		a.Motion++
	}
}

func (c *Course) absorb(it Iteration) {
	c.Requests = 0
	c.Confirmed = it.Crashed || !it.Checkpoint.AllPassed()
	c.remember(it.Checkpoint)
}

func (c *Course) endApproach(failureKind string) {
	if c.Approach.Failure == "" {
		c.Approach.Failure = failureKind
		c.Ended++
	}
}

// next applies, in order, the rules that follow an iteration that is not complete.
func (c *Course) next() Move {
	ended, limits := c.Approach.Failure != "", c.Limits()
	switch {
	case c.Left() == 0 || (ended && c.Ended >= limits.Approaches):
		return Move{Step: StepBlocker}
	case c.Approach.Motion >= limits.Diminishing:
		return Move{Step: StepDiminishing}
	case ended:
		return Move{Step: StepReplan}
	default:
		return Move{Step: StepAttempt}
	}
}

// Diminished takes in the critic's decision on diminishing returns.
func (c *Course) Diminished(replan bool, reason string) Move {
	c.endApproach(FailureDiminishing)
	c.Approach.Motion = 0
	if !replan {
		return End(RejectedDiminishing, reason)
	}
	return c.next()
}

// Guard returns the move to take in place of one that the budget no longer covers: a person may
// lower the profile at any time, and any agent run may reach the task's cost cap. Work whose
// checks pass is still reviewed, since all but the review has been paid for.
func (c *Course) Guard(move Move, costReached bool) Move {
	switch {
	case move.Step == StepEnd || move.Step == StepReview || move.Step == StepBlocked:
		return move
	case costReached:
		return End(DeferredExhausted, CostExhausted)
	case move.Step == StepAttempt && c.Left() == 0:
		return Move{Step: StepBlocker}
	case move.Step == StepRepair && !c.Repairs.Reserved && c.RoundsAvailable() == 0:
		return c.afterFindings()
	default:
		return move
	}
}

// MayAskLeave reports whether the executor may still ask for an approval in this iteration.
func (c *Course) MayAskLeave() bool { return c.Requests < c.Rules.ApprovalRequests }
