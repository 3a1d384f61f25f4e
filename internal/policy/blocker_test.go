package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheRecordAnswersThreeQuestions(t *testing.T) {
	for script, want := range map[string]Questions{
		"x":         {true, false, false},
		"x/x/x":     {true, false, true},
		"x/x/x/":    {true, false, true}, // the fourth plan has not run
		"x/x/x/x":   {true, true, true},
		"x/x/x/g":   {true, true, true},  // a check fails
		"x/x/x/pg":  {false, true, true}, // there is only the agent's word
		"x/x/x/px":  {true, true, true},  // an exit code
		"iiiiiiiii": {true, false, false},
	} {
		assert.Equal(t, want, newTrial(Standard).play(script).Questions(false), script)
	}
}

func TestOnePlanUnderManyIDsCountsOnce(t *testing.T) {
	tr := newTrial(Standard).play("x")
	for _, slug := range []string{"use-regexp", "Use Regexp", "use_regexp"} {
		tr.Begin("goal", nil, Plan{Text: "worded as " + slug, Slug: slug})
		tr.play("x")
	}
	assert.Equal(t, StepBlocker, tr.move.Step)
	assert.Equal(t, Questions{true, false, true, true}, tr.Questions(true))
}

func TestBlockerTestResults(t *testing.T) {
	const used, spent = "x/x/x/x", "x/x/x/iiiiiiiii"
	for name, tc := range map[string]struct {
		script                  string
		earlierTests            int
		uncontrollable, hasPlan bool
		step                    Step
		state                   State
	}{
		"four yeses":                  {used, 0, true, true, StepBlocked, ""},
		"four yeses, at the cap":      {spent, 1, true, false, StepBlocked, ""},
		"no iterations left":          {spent, 0, false, true, StepEnd, DeferredExhausted},
		"a plan, at the first test":   {used, 0, false, true, StepRest, ""},
		"a plan, at the second":       {used, 1, false, true, StepEnd, Deferred},
		"no plan":                     {used, 0, false, false, StepEnd, Deferred},
		"out of control, too soon":    {"x/x/x", 0, true, true, StepEnd, Deferred},
		"out of control, unconfirmed": {"x/x/x/pg", 0, true, true, StepEnd, Deferred},
	} {
		tr := newTrial(Standard).play(tc.script)
		tr.BlockerTests = tc.earlierTests
		move := tr.Tested(tr.Questions(tc.uncontrollable), tc.hasPlan)
		assert.Equal(t, tc.step, move.Step, name)
		assert.Equal(t, tc.state, move.State, name)
	}
}

func TestACommanderWithNoPlanLeadsToTheBlockerTest(t *testing.T) {
	tr := newTrial(Standard).play("x")
	require.Equal(t, StepBlocker, tr.NoPlan().Step)
	assert.False(t, tr.NeedsPlan(tr.Questions(false)), "it has just been asked")
	assert.Equal(t, End(Deferred, "the commander has no other plan"), tr.Tested(tr.Questions(false), false))
}

func TestABlockerIsExtendedTwiceAtMost(t *testing.T) {
	tr := newTrial(Standard).play("x/x/x/x")
	for _, budget := range []int{24, 36} {
		require.Equal(t, StepBlocked, tr.Tested(tr.Questions(true), false).Step)
		require.Equal(t, StepReplan, tr.Unblocked().Step)
		assert.Equal(t, budget, tr.Budget())
		require.Equal(t, StepReplan, tr.play("/x/x/x").move.Step)
		require.Equal(t, StepBlocker, tr.play("/x").move.Step)
	}
	assert.Equal(t, Deferred, tr.Tested(tr.Questions(true), false).State)
}

func TestAnApprovedBlockerGetsAWholeBudgetAfterTheProfileWasLowered(t *testing.T) {
	tr := newTrial(Exhaustive).play("x/x/x/" + times(25, "i"))
	tr.Profile = Standard
	require.Equal(t, StepBlocked, tr.Tested(tr.Questions(true), false).Step)
	assert.Equal(t, StepAttempt, tr.Unblocked().Step)
	assert.Equal(t, 12, tr.Left())
}
