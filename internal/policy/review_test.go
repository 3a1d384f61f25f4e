package policy

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func major(id string) []Finding { return []Finding{{ID: id, Severity: Major}} }

func (tr *trial) repair(letter rune) (settlement Settlement) {
	tr.Reserve()
	settlement, tr.verdict, tr.move = tr.Repaired(tr.iteration(letter))
	return settlement
}

func TestIndependent(t *testing.T) {
	assert.True(t, Independent("openai", []string{"anthropic", "google"}))
	assert.False(t, Independent("google", []string{"anthropic", "Google"}), "any writer counts, in any case")
	assert.False(t, Independent("", []string{"anthropic"}), "an unknown critic")
	assert.False(t, Independent("openai", []string{"anthropic", ""}), "an unknown writer")
}

func TestSeverityAloneDecides(t *testing.T) {
	for severity, want := range map[Severity]Move{
		"info": End(Complete, ""), "minor": End(Complete, ""),
		"major": {Step: StepRepair}, "critical": {Step: StepRepair}, "blocking": {Step: StepRepair},
	} {
		findings := []Finding{{ID: "nit", Severity: Info}, {ID: "a", Severity: severity}}
		assert.Equal(t, want, newTrial(Standard).play("p").Reviewed(findings), severity)
	}
}

func TestRepairBudget(t *testing.T) {
	for _, tc := range []struct {
		profile           Profile
		passesAt, repairs int
		reason            string
	}{
		{Standard, 12, 0, "persistence-exhausted"},
		{Standard, 11, 1, "persistence-exhausted"},
		{Standard, 9, 3, "persistence-exhausted"},
		{Standard, 2, 10, "persistence-exhausted"},
		{Standard, 1, 10, "review-exhausted"},
		{Exhaustive, 5, 10, "review-exhausted"},
	} {
		tr := newTrial(tc.profile).play(times(tc.passesAt-1, "i") + "p")
		assert.Equal(t, tc.repairs, tr.RoundsAvailable())
		for round := range tc.repairs {
			require.Equal(t, StepRepair, tr.Reviewed(major(fmt.Sprint(round))).Step)
			tr.repair('p')
		}
		assert.Equal(t, End(DeferredExhausted, tc.reason), tr.Reviewed(major("last")))
		assert.Equal(t, tc.passesAt+tc.repairs, tr.Iterations)
	}
}

func TestWhatFollowsARepair(t *testing.T) {
	for letter, tc := range map[rune]struct {
		settlement Settlement
		verdict    Verdict
		next       Step
	}{
		'p': {"validation-passed", VerdictProgress, StepReview}, // it never passes itself
		'i': {"validation-failed", VerdictProgress, StepRepair},
		's': {"validation-passed", VerdictStall, StepReplan},
		'x': {"validation-failed", VerdictFailed, StepReplan},
	} {
		tr := newTrial(Standard).play("p")
		tr.Reviewed(major("a"))
		assert.Equal(t, tc.settlement, tr.repair(letter), string(letter))
		assert.Equal(t, tc.verdict, tr.verdict, string(letter))
		assert.Equal(t, tc.next, tr.move.Step, string(letter))
	}
}

func TestAFindingThatOutlivesTwoRoundsInARowForcesAReplan(t *testing.T) {
	for findings, want := range map[string]Step{"aa": StepRepair, "aaa": StepReplan, "aabaa": StepRepair, "abbb": StepReplan} {
		tr := newTrial(Standard).play("p")
		move := tr.Reviewed(major(findings[:1]))
		for _, id := range findings[1:] {
			require.Equal(t, StepRepair, move.Step, findings)
			tr.repair('p')
			move = tr.Reviewed(major(string(id)))
		}
		assert.Equal(t, want, move.Step, findings)
	}
}

func TestARepairThatDidNotRunCostsNothing(t *testing.T) {
	tr := newTrial(Standard).play("p")
	tr.Reviewed(major("a"))
	tr.Reserve()
	tr.Reserve()
	assert.Equal(t, 2, tr.Iterations, "claiming twice reserves once")
	assert.Equal(t, Settlement("repair-start-failed"), tr.RepairNotRun())
	assert.Equal(t, 11, tr.Left())
	assert.Equal(t, 10, tr.RoundsAvailable())

	tr.repair('p')
	assert.Equal(t, StepRepair, tr.Reviewed(major("a")).Step, "the finding has outlived one round")
}

func TestRetryAfterBlockingFindings(t *testing.T) {
	t.Run("goes on with the repair", func(t *testing.T) {
		tr := newTrial(Standard).play(times(11, "i") + "p")
		assert.Equal(t, StepRepair, tr.Reopen(tr.Reviewed(major("a")), true).Step)
		assert.Equal(t, 10, tr.RoundsAvailable())
	})
	t.Run("goes on with a later plan", func(t *testing.T) {
		tr := newTrial(Standard).play("p")
		tr.Reviewed(major("a"))
		tr.repair('s')
		tr.play("/" + times(10, "i"))
		assert.Equal(t, StepLookup, tr.Reopen(tr.Tested(tr.Questions(false), false), true).Step)
	})
	t.Run("makes an attempt if repairs are turned off", func(t *testing.T) {
		tr := newTrial(Standard).play("p")
		tr.Rules.RepairRounds = 0
		assert.Equal(t, StepLookup, tr.Reopen(tr.Reviewed(major("a")), true).Step)
	})
}
