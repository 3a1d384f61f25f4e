package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// trial drives a Course with scripted iterations. Its task has two checks, and the first passes.
type trial struct {
	Course
	move    Move
	verdict Verdict
	serial  int
}

func newTrial(profile Profile) *trial {
	tr := &trial{Course: Course{Rules: DefaultRules(), Profile: profile}}
	tr.replan()
	tr.SetBaseline(tr.fresh(true, false))
	return tr
}

// fresh returns a checkpoint whose tree and output are both new.
func (tr *trial) fresh(passed ...bool) Checkpoint {
	tr.serial++
	id := fmt.Sprint(tr.serial)
	return Checkpoint{Commit: "commit-" + id, Tree: "tree-" + id, Output: "output-" + id, Passed: passed}
}

// replan starts the next approach on a new plan.
func (tr *trial) replan() {
	tr.Begin("goal", nil, Plan{Text: "plan", Slug: fmt.Sprint("idea-", tr.Approach.Number)})
	_, tr.move = tr.LookedUp(0)
	if tr.Approach.Dropped {
		tr.RestartFromBest()
	}
}

// iteration is what a letter stands for: s stalls, i improves, m moves without gain, p passes the
// checks, x crashes and g gives up.
func (tr *trial) iteration(letter rune) Iteration {
	switch letter {
	case 'i':
		return Iteration{Checkpoint: tr.fresh(true, false)}
	case 'm':
		point := tr.fresh(true, false)
		point.Output = "output-1"
		return Iteration{Checkpoint: point}
	case 'p':
		return Iteration{Checkpoint: tr.fresh(true, true)}
	default:
		return Iteration{Checkpoint: tr.Last, Crashed: letter == 'x', GaveUp: letter == 'g'}
	}
}

// play makes an attempt for each letter, and replans at each slash.
func (tr *trial) play(script string) *trial {
	for _, letter := range script {
		if letter == '/' {
			tr.replan()
		} else {
			tr.verdict, tr.move = tr.Attempted(tr.iteration(letter))
		}
	}
	return tr
}

func times(n int, script string) string { return strings.Repeat(script, n) }

func TestVerdictIsTheFirstThatFits(t *testing.T) {
	passing := Checkpoint{Tree: "new", Passed: []bool{true, true}}
	for name, tc := range map[string]struct {
		it      Iteration
		verdict Verdict
		next    Step
		failure string
	}{
		"a crash beats passing checks":    {Iteration{Checkpoint: passing, Crashed: true}, VerdictFailed, StepReplan, FailureAgentError},
		"a timeout keeps its kind":        {Iteration{Checkpoint: passing, Crashed: true, FailureKind: FailureTimeout}, VerdictFailed, StepReplan, "timeout"},
		"giving up beats passing checks":  {Iteration{Checkpoint: passing, GaveUp: true}, VerdictFailed, StepReplan, FailureGaveUp},
		"the executor may name the kind":  {Iteration{Checkpoint: passing, GaveUp: true, FailureKind: "dep-missing"}, VerdictFailed, StepReplan, "dep-missing"},
		"passing checks go to review":     {Iteration{Checkpoint: passing}, VerdictProgress, StepReview, ""},
		"even on an unchanged tree":       {Iteration{Checkpoint: Checkpoint{Tree: "tree-1", Passed: []bool{true, true}}}, VerdictStall, StepReview, ""},
		"no checks count as passing":      {Iteration{Checkpoint: Checkpoint{Tree: "new"}}, VerdictProgress, StepReview, ""},
		"continue holds the review off":   {Iteration{Checkpoint: passing, Continues: true}, VerdictProgress, StepAttempt, ""},
		"an unchanged tree stalls":        {Iteration{Checkpoint: Checkpoint{Tree: "tree-2", Passed: []bool{true, false}}}, VerdictStall, StepAttempt, ""},
		"a tree that it had before, too":  {Iteration{Checkpoint: Checkpoint{Tree: "tree-1", Passed: []bool{true, false}}}, VerdictStall, StepAttempt, ""},
		"any other change makes progress": {Iteration{Checkpoint: Checkpoint{Tree: "new", Passed: []bool{true, false}}}, VerdictProgress, StepAttempt, ""},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(Standard).play("i")
			verdict, move := tr.Attempted(tc.it)
			assert.Equal(t, tc.verdict, verdict)
			assert.Equal(t, tc.next, move.Step)
			assert.Equal(t, tc.failure, tr.Approach.Failure)
		})
	}
}

func TestImprovementByChecks(t *testing.T) {
	for name, tc := range map[string]struct {
		passed   []bool
		output   string
		improves bool
	}{
		"a new failure":                {[]bool{true, false}, "new", true},
		"the last output again":        {[]bool{true, false}, "output-2", false},
		"the baseline's output again":  {[]bool{true, false}, "output-1", false},
		"a broken check":               {[]bool{false, false}, "new", false},
		"one broken and another fixed": {[]bool{false, true}, "new", false},
		"all passing":                  {[]bool{true, true}, "", true},
	} {
		tr := newTrial(Standard).play("i")
		tr.Attempted(Iteration{Continues: true, Checkpoint: Checkpoint{Tree: "new", Passed: tc.passed, Output: tc.output}})
		assert.Equal(t, tc.improves, tr.Approach.Fruitless == 0, name)
	}
}

func TestImprovementByMetric(t *testing.T) {
	for name, tc := range map[string]struct {
		metric      Metric
		best, score *float64
		improves    bool
	}{
		"higher":                  {Metric{}, new(1.0), new(1.001), true},
		"equal":                   {Metric{}, new(1.0), new(1.0), false},
		"lower":                   {Metric{}, new(1.0), new(0.0), false},
		"lower, going down":       {Metric{Direction: Down}, new(1.0), new(-1.0), true},
		"higher, going down":      {Metric{Direction: Down}, new(1.0), new(2.0), false},
		"by exactly the delta":    {Metric{MinDelta: 0.1}, new(0.2), new(0.3), true},
		"by just under the delta": {Metric{MinDelta: 0.1}, new(0.2), new(0.299), false},
		"the first score":         {Metric{MinDelta: 9}, nil, new(0.0), true},
		"no score":                {Metric{}, new(-1.0), nil, false},
	} {
		c := Course{Rules: DefaultRules(), Metric: &tc.metric}
		c.SetBaseline(Checkpoint{Commit: "base", Passed: []bool{true}, Score: tc.best})
		// The broken check shows that the metric alone decides.
		c.Attempted(Iteration{Checkpoint: Checkpoint{Tree: "new", Passed: []bool{false}, Score: tc.score}})
		assert.Equal(t, tc.improves, c.Approach.Fruitless == 0, name)
	}
}

func TestBestCheckpoint(t *testing.T) {
	none, one := []bool{false, false}, []bool{true, false}
	for name, tc := range map[string]struct {
		metric *Metric
		points []Checkpoint
		best   int
	}{
		"most checks":             {nil, []Checkpoint{{Passed: none}, {Passed: one}, {Passed: none}}, 1},
		"the latest on a tie":     {nil, []Checkpoint{{Passed: one}, {Passed: none}, {Passed: one}}, 2},
		"the baseline":            {nil, []Checkpoint{{Passed: one}, {Passed: none}}, 0},
		"metric before checks":    {&Metric{}, []Checkpoint{{Passed: one, Score: new(1.0)}, {Passed: none, Score: new(2.0)}, {Passed: one, Score: new(1.5)}}, 1},
		"metric going down":       {&Metric{Direction: Down}, []Checkpoint{{Score: new(2.0)}, {Score: new(1.0)}, {Score: new(3.0)}}, 1},
		"checks on a tied metric": {&Metric{}, []Checkpoint{{Passed: one, Score: new(1.0)}, {Passed: none, Score: new(1.0)}}, 0},
		"a score before none":     {&Metric{}, []Checkpoint{{Passed: one}, {Passed: none, Score: new(0.0)}, {Passed: one}}, 1},
	} {
		c := Course{Rules: DefaultRules(), Metric: tc.metric}
		for i, point := range tc.points {
			point.Commit, point.Tree = fmt.Sprint(i), fmt.Sprint(i)
			if i == 0 {
				c.SetBaseline(point)
			} else {
				c.Attempted(Iteration{Checkpoint: point, Continues: true})
			}
		}
		assert.Equal(t, fmt.Sprint(tc.best), c.Best.Commit, name)
	}
}

func TestEachLimitAtItsBoundary(t *testing.T) {
	for _, profile := range Standard.Options() {
		l := DefaultRules().Profiles.Of(profile)
		for name, tc := range map[string]struct {
			// The script's last iteration, and no earlier one, leads to next.
			script  string
			next    Step
			failure string
			dropped bool
		}{
			"stalls":                    {times(l.Stalls, "s"), StepReplan, FailureStall, false},
			"stalls count in a row":     {times(l.Stalls-1, "s") + "m" + times(l.Stalls, "s"), StepReplan, FailureStall, false},
			"stalls reset on a replan":  {times(l.Stalls, "s") + "/" + times(l.Stalls, "s"), StepReplan, FailureStall, true},
			"fruitless after a replan":  {"x/m" + times(l.Fruitless-1, "s"), StepReplan, FailureFruitless, true},
			"fruitless count in a row":  {"x/mssim" + times(l.Fruitless-1, "s"), StepReplan, FailureFruitless, true},
			"diminishing":               {times(l.Diminishing, "m"), StepDiminishing, "", false},
			"stalls are not motion":     {times(l.Diminishing, "sm"), StepDiminishing, "", false},
			"motion resets on a gain":   {times(l.Diminishing-1, "m") + "i" + times(l.Diminishing, "m"), StepDiminishing, "", false},
			"motion resets on a replan": {times(l.Diminishing-1, "m") + "x/" + times(l.Diminishing, "m"), StepDiminishing, "", false},
			"iterations":                {times(l.MaxIterations, "i"), StepBlocker, "", false},
			"approaches":                {times(l.Approaches-1, "x/") + "ix", StepBlocker, FailureAgentError, false},
		} {
			t.Run(string(profile)+"/"+name, func(t *testing.T) {
				last := len(tc.script) - 1
				tr := newTrial(profile).play(tc.script[:last])
				require.Equal(t, StepAttempt, tr.move.Step, "one short of the limit")
				tr.play(tc.script[last:])
				assert.Equal(t, tc.next, tr.move.Step)
				assert.Equal(t, tc.failure, tr.Approach.Failure)
				assert.Equal(t, tc.dropped, tr.Approach.Dropped)
			})
		}
	}
}

func TestOrderOfTheNextStepRules(t *testing.T) {
	for name, tc := range map[string]struct {
		script string
		next   Step
	}{
		"completion before the iteration cap":     {times(11, "i") + "p", StepReview},
		"the cap before diminishing returns":      {times(10, "i") + "mm", StepBlocker},
		"the cap before a replan":                 {times(11, "i") + "x", StepBlocker},
		"approaches before diminishing returns":   {"x/x/x/mssm", StepBlocker},
		"diminishing returns before a replan":     {"x/mssm", StepDiminishing},
		"one approach short of the Blocker Test":  {"x/x/x", StepReplan},
		"the first approach has no fruitless cap": {"sssmsss", StepAttempt},
	} {
		assert.Equal(t, tc.next, newTrial(Standard).play(tc.script).move.Step, name)
	}
}

func TestAnIdleAgentGetsExactlyItsBudget(t *testing.T) {
	for profile, want := range map[Profile]map[string]int{
		Standard:   {"AP-01": 4, "AP-02": 4, "AP-03": 4},
		Persistent: {"AP-01": 5, "AP-02": 5, "AP-03": 5, "AP-04": 5},
		Exhaustive: {"AP-01": 6, "AP-02": 6, "AP-03": 6, "AP-04": 6, "AP-05": 6},
	} {
		tr, runs := newTrial(profile), map[string]int{}
		for tr.move.Step != StepBlocker {
			if tr.move.Step == StepReplan {
				tr.replan()
			}
			runs[tr.Approach.ID()]++
			tr.play("s")
		}
		assert.Equal(t, want, runs)
		assert.Equal(t, End(DeferredExhausted, "persistence-exhausted"), tr.Tested(tr.Questions(true), true))
	}
}

func TestOnlyADroppedIdeaGoesBackToTheBestCheckpoint(t *testing.T) {
	for script, dropped := range map[string]bool{"x/": false, "sss/": true} {
		tr := newTrial(Standard).play("ix/")
		best, worse := tr.Last, tr.fresh(false, false)
		tr.Attempted(Iteration{Checkpoint: worse})
		assert.Equal(t, map[bool]Checkpoint{true: best, false: worse}[dropped], tr.play(script).Last, script)
	}
}

func TestTheCriticDecidesOnDiminishingReturns(t *testing.T) {
	tr := newTrial(Standard).play("mm")
	assert.Equal(t, Move{Step: StepReplan}, tr.Diminished(true, ""))
	assert.Equal(t, FailureDiminishing, tr.Approach.Failure)

	assert.Equal(t, End(RejectedDiminishing, "hopeless"), newTrial(Standard).play("mm").Diminished(false, "hopeless"))
	assert.Equal(t, Move{Step: StepBlocker}, newTrial(Standard).play("x/x/x/mm").Diminished(true, ""), "it was the last approach")

	tr = newTrial(Standard).play("x/mssm")
	tr.Diminished(true, "")
	assert.Equal(t, 2, tr.Ended, "an approach ends once")
}

func TestGuard(t *testing.T) {
	tr := newTrial(Exhaustive).play(times(12, "i"))
	assert.Equal(t, StepAttempt, tr.Guard(tr.move, false).Step)
	for _, step := range []Step{StepLookup, StepAttempt, StepRepair, StepReplan, StepDiminishing, StepEscalate, StepBlocker, StepRest} {
		assert.Equal(t, End(DeferredExhausted, "cost-exhausted"), tr.Guard(Move{Step: step}, true), step)
	}
	for _, move := range []Move{{Step: StepReview}, {Step: StepBlocked}, End(Complete, "")} {
		assert.Equal(t, move, tr.Guard(move, true))
	}
	tr.Profile = Standard
	assert.Equal(t, StepBlocker, tr.Guard(tr.move, false).Step)
	assert.Equal(t, End(DeferredExhausted, PersistenceExhausted), tr.Guard(Move{Step: StepRepair}, false))
}

func TestThreeRequestsForLeaveInEachIteration(t *testing.T) {
	tr := newTrial(Standard)
	tr.Requests = 2
	assert.True(t, tr.MayAskLeave())
	tr.Requests = 3
	assert.False(t, tr.MayAskLeave())
	assert.True(t, tr.play("i").MayAskLeave())
}

func TestReopen(t *testing.T) {
	ended := End(Deferred, "")
	for name, tc := range map[string]struct {
		script  string
		stopped Move
		next    Step
		left    int
	}{
		"a step that was cut short":         {"ii", Move{Step: StepAttempt}, StepAttempt, 10},
		"a review needs no budget":          {times(11, "i") + "p", Move{Step: StepReview}, StepReview, 0},
		"nor does the Blocker Test":         {times(12, "i"), Move{Step: StepBlocker}, StepBlocker, 0},
		"a rest is not waited out again":    {"x/", Move{Step: StepRest}, StepLookup, 11},
		"one iteration left is no refill":   {times(11, "i"), ended, StepLookup, 1},
		"none left is a fresh budget":       {times(12, "i"), ended, StepLookup, 12},
		"an ended approach is replanned":    {"x/x/x/x", ended, StepReplan, 8},
		"a blocker is not asked about anew": {"x/x/x/x", Move{Step: StepBlocked}, StepReplan, 8},
	} {
		tr := newTrial(Standard).play(tc.script)
		assert.Equal(t, tc.next, tr.Reopen(tc.stopped, true).Step, name)
		assert.Equal(t, tc.left, tr.Left(), name)
	}
}
