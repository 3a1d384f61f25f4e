package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// InitialSlug is the slug of a task's first approach.
const InitialSlug = "initial"

// otherPlans is how often the commander is asked for another plan in place of a skipped one.
const otherPlans = 2

// InputsHash identifies one approach to one goal, whatever the spacing, the letter case and the
// order of the checks.
func InputsHash(goal string, checks []string, slug string) string {
	parts := make([]string, len(checks))
	for i, check := range checks {
		parts[i] = strings.Join(strings.Fields(check), " ")
	}
	slices.Sort(parts)
	parts = append(parts, normalise(goal), normalise(slug))
	for i, part := range parts {
		parts[i] = strconv.Quote(part)
	}
	return digest(strings.Join(parts, ","))
}

func normalise(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// Fingerprint identifies an entry of the anti-pattern registry.
func Fingerprint(taskType Class, inputsHash, failureKind string) string {
	return digest(string(taskType) + inputsHash + failureKind)
}

// Slug reduces text to lower-case words joined by hyphens.
func Slug(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "-")
}

// Search is how far the hunt for a plan that is not an anti-pattern has come.
type Search struct {
	Skips     int  `json:"skips,omitempty"`
	Escalated bool `json:"escalated,omitempty"`
	// Dry says that the commander has no other plan.
	Dry bool `json:"dry,omitempty"`
	// Override lets the next approach run whatever the registry holds.
	Override bool `json:"override,omitempty"`
}

// Plan is a commander's proposal. An empty Text means that it has none.
type Plan struct {
	Text string `json:"text"`
	Slug string `json:"slug"`
}

// Begin opens the next approach. The first has no plan.
func (c *Course) Begin(goal string, checks []string, plan Plan) Move {
	slug := Slug(plan.Slug)
	if c.Approach.Number == 0 {
		slug = InitialSlug
	}
	c.Replanned = c.Approach.Number > 0
	c.Approach = Approach{
		Number:  c.Approach.Number + 1,
		Slug:    slug,
		Plan:    plan.Text,
		Hash:    InputsHash(goal, checks, cmp.Or(slug, plan.Text)),
		Dropped: c.Approach.Dropped,
	}
	c.Repairs.Outlived = nil
	return Move{Step: StepLookup}
}

// NoPlan takes in that the commander has no other plan.
func (c *Course) NoPlan() Move {
	if c.Search.Skips > 0 {
		return c.escalate()
	}
	c.Search.Dry = true
	return Move{Step: StepBlocker}
}

// Lookup is what follows from an approach's count in the registry.
type Lookup struct {
	Warn bool
	Skip bool
}

// LookedUp takes in how often the approach about to start has failed before.
func (c *Course) LookedUp(failures int) (Lookup, Move) {
	lookup := Lookup{Warn: failures == c.Rules.SkipAt, Skip: failures >= c.Rules.SkipAt && !c.Search.Override}
	if !lookup.Skip {
		c.Search = Search{}
		return lookup, Move{Step: StepAttempt}
	}
	c.Search.Skips++
	if c.Search.Skips > otherPlans || c.Search.Escalated {
		return lookup, c.escalate()
	}
	return lookup, Move{Step: StepReplan}
}

const allKnownToFail = "every plan on offer is a known anti-pattern"

func (c *Course) escalate() Move {
	if c.Search.Escalated {
		return End(Deferred, allKnownToFail)
	}
	return Move{Step: StepEscalate}
}

// Escalated takes in whether the critic sees a way past the anti-patterns.
func (c *Course) Escalated(replan bool) Move {
	c.Search.Escalated = true
	if !replan {
		return End(Deferred, allKnownToFail)
	}
	return Move{Step: StepReplan}
}
