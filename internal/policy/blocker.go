package policy

// Questions are the four answers of the Blocker Test, in order: an outside signal confirmed the
// failure; enough different plans were tried; the task was replanned; what remains is out of its
// control.
type Questions [4]bool

// Questions answers the first three from the record, and takes the commander's word for the last.
func (c *Course) Questions(uncontrollable bool) Questions {
	return Questions{c.Confirmed, len(c.Tried) >= c.Limits().Approaches, c.Replanned, uncontrollable}
}

// NeedsPlan reports whether the test's result turns on a plan being had, so that the commander
// must be asked for one.
func (c *Course) NeedsPlan(q Questions) bool {
	return !q[3] && c.Left() > 0 && c.BlockerTests == 0 && !c.Search.Dry
}

// Tested takes in a Blocker Test.
func (c *Course) Tested(q Questions, hasPlan bool) Move {
	retry := c.NeedsPlan(q) && hasPlan
	c.BlockerTests++
	switch {
	// Once an approval could add no more budget, there is nothing left to ask a person for.
	case q == Questions{true, true, true, true} && c.Extensions < c.Rules.Extensions:
		return Move{Step: StepBlocked}
	case c.Left() == 0:
		return End(DeferredExhausted, PersistenceExhausted)
	case retry:
		return Move{Step: StepRest}
	case c.Search.Dry:
		return End(Deferred, "the commander has no other plan")
	default:
		return End(Deferred, "its approaches are used up")
	}
}

// Unblocked takes in a person's leave to go on after a blocker, with one more profile's budget.
func (c *Course) Unblocked() Move {
	c.Uncounted += max(0, c.Iterations-c.Budget()) // what a since lowered profile would overdraw
	c.Extensions++
	c.Ended = 0
	// What failed before may well work now that a person has cleared the way.
	c.Search = Search{Override: true}
	if c.Approach.Failure == "" {
		return Move{Step: StepAttempt}
	}
	return Move{Step: StepReplan}
}

// Decision is a person's answer to an approval.
type Decision string

// The decisions.
const (
	Approve Decision = "approve"
	Reject  Decision = "reject"
	Modify  Decision = "modify"
)

// Options lists the decisions.
func (Decision) Options() []Decision { return []Decision{Approve, Reject, Modify} }

// UnmarshalText accepts a decision in any letter case.
func (d *Decision) UnmarshalText(text []byte) (err error) {
	*d, err = Choose("decision", string(text), d.Options()...)
	return err
}
