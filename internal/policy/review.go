package policy

import (
	"slices"
	"strings"
)

// ReviewMode says whether, and by whom, finished work is reviewed.
type ReviewMode string

// The review modes. ReviewAuto is the default.
const (
	ReviewAuto     ReviewMode = "auto"
	ReviewRequired ReviewMode = "required"
	ReviewOff      ReviewMode = "off"
)

// Options lists the review modes.
func (ReviewMode) Options() []ReviewMode { return []ReviewMode{ReviewAuto, ReviewRequired, ReviewOff} }

// UnmarshalText accepts a review mode in any letter case.
func (m *ReviewMode) UnmarshalText(text []byte) (err error) {
	*m, err = Choose("review mode", string(text), m.Options()...)
	return err
}

// Independent reports whether a critic's model family is known to differ from that of every
// writer. An unknown family is "", and might be any.
func Independent(critic string, writers []string) bool {
	return critic != "" && !slices.ContainsFunc(writers, func(writer string) bool {
		return writer == "" || strings.EqualFold(writer, critic)
	})
}

// Severity is how much a finding matters.
type Severity string

// The severities. From Major on they block.
const (
	Info     Severity = "info"
	Minor    Severity = "minor"
	Major    Severity = "major"
	Critical Severity = "critical"
	Blocking Severity = "blocking"
)

// Options lists the severities.
func (Severity) Options() []Severity { return []Severity{Info, Minor, Major, Critical, Blocking} }

// UnmarshalText accepts a severity in any letter case.
func (s *Severity) UnmarshalText(text []byte) (err error) {
	*s, err = Choose("severity", string(text), s.Options()...)
	return err
}

// Finding is one point of a review. Its id stays the same for as long as the point stands.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
}

// Blocks reports whether the finding stands in the way of completion.
func (f Finding) Blocks() bool { return f.Severity != Info && f.Severity != Minor }

// BlockingFindings returns the findings that block.
func BlockingFindings(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return !f.Blocks() })
}

// BlockingFirst returns the findings that block and then the rest, up to a number.
func BlockingFirst(findings []Finding, most int) []Finding {
	ordered := append(BlockingFindings(findings), slices.DeleteFunc(slices.Clone(findings), Finding.Blocks)...)
	return ordered[:min(len(ordered), most)]
}

// Settlement is how a reserved repair iteration turned out.
type Settlement string

// The settlements.
const (
	ValidationPassed  Settlement = "validation-passed"
	ValidationFailed  Settlement = "validation-failed"
	RepairStartFailed Settlement = "repair-start-failed"
)

// roundsPerFinding is how many repairs in a row a finding may outlive before it forces a replan.
const roundsPerFinding = 2

// Repairs is the state of the review and repair loop.
type Repairs struct {
	Rounds int `json:"rounds,omitempty"`
	// Reserved says that the latest iteration is claimed by a repair and not yet settled.
	Reserved bool `json:"reserved,omitempty"`
	// Findings are the blocking findings that stand.
	Findings []Finding `json:"findings,omitempty"`
	// Outlived counts, by finding, the rounds in a row that were spent on it.
	Outlived map[string]int `json:"outlived,omitempty"`
}

// RoundsAvailable returns how many more repairs may be filed.
func (c *Course) RoundsAvailable() int {
	return max(0, min(c.Rules.RepairRounds-c.Repairs.Rounds, c.Left()))
}

// repairing reports whether the findings that stand are about the present approach's work.
func (c *Course) repairing() bool { return len(c.Repairs.Outlived) > 0 }

// Reviewed takes in a review. Severity alone decides.
func (c *Course) Reviewed(findings []Finding) Move {
	c.Repairs.Findings = BlockingFindings(findings)
	if len(c.Repairs.Findings) == 0 {
		c.Repairs.Outlived = nil
		return End(Complete, "")
	}
	c.carryFindings(0)
	return c.afterFindings()
}

// carryFindings adds rounds to each standing finding, and forgets those that are gone.
func (c *Course) carryFindings(rounds int) {
	outlived := make(map[string]int, len(c.Repairs.Findings))
	for _, f := range c.Repairs.Findings {
		outlived[f.ID] = c.Repairs.Outlived[f.ID] + rounds
	}
	c.Repairs.Outlived = outlived
}

func (c *Course) afterFindings() Move {
	if slices.ContainsFunc(c.Repairs.Findings, func(f Finding) bool { return c.Repairs.Outlived[f.ID] >= roundsPerFinding }) {
		c.endApproach(FailureStall)
	}
	switch {
	case c.Left() == 0:
		return End(DeferredExhausted, PersistenceExhausted)
	case c.RoundsAvailable() == 0:
		return End(DeferredExhausted, ReviewExhausted)
	case c.Approach.Failure != "":
		c.Approach.Motion = 0 // the repair loop has decided; the critic need not be asked again
		return c.next()
	default:
		return Move{Step: StepRepair}
	}
}

// Reserve claims the next iteration for a repair, unless one is claimed already.
func (c *Course) Reserve() {
	if !c.Repairs.Reserved {
		c.Repairs.Reserved = true
		c.Repairs.Rounds++
		c.Iterations++
	}
}

// Repaired settles the reservation with a repair that ran. It never completes the task: only a
// review does.
func (c *Course) Repaired(it Iteration) (Settlement, Verdict, Move) {
	c.Repairs.Reserved = false
	verdict := c.verdict(it)
	c.absorb(it)
	c.carryFindings(1)
	settlement := ValidationFailed
	if verdict != VerdictFailed && it.Checkpoint.AllPassed() {
		settlement = ValidationPassed
	}
	switch {
	case verdict == VerdictFailed:
		c.endApproach(it.failureKind())
	case verdict == VerdictStall:
		c.endApproach(FailureStall)
	case settlement == ValidationPassed:
		return settlement, verdict, Move{Step: StepReview}
	}
	return settlement, verdict, c.afterFindings()
}

// RepairNotRun settles the reservation of a repair whose executor never got to work. An outage or
// a stop costs no iteration, so the budget grows by the one that was reserved.
func (c *Course) RepairNotRun() Settlement {
	c.Repairs.Reserved = false
	c.Repairs.Rounds--
	c.Uncounted++
	return RepairStartFailed
}
