package policy

import (
	"encoding/json"
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// wander takes the steps that a Course asks for, with random agents and people, and keeps its own
// count of what was spent.
type wander struct {
	*trial
	t *rapid.T
	// letters are what this task's executor does: see trial.iteration.
	letters []rune
	// most holds the highest limits that the task has had.
	most Limits
	// These count since the task last opened.
	runs, repairs, approvals, rests int
	allowance                       int
	settled                         map[int]int
}

func (w *wander) oneIn(n int, what string) bool { return rapid.IntRange(1, n).Draw(w.t, what) == n }

func (w *wander) setProfile() {
	w.Profile = rapid.SampledFrom(Standard.Options()).Draw(w.t, "profile")
	if w.Limits().MaxIterations > w.most.MaxIterations {
		w.most = w.Limits()
	}
}

func (w *wander) execute() Iteration {
	w.runs++
	require.LessOrEqual(w.t, w.runs, w.allowance+w.most.MaxIterations*(1+w.approvals))
	it := w.iteration(rapid.SampledFrom(w.letters).Draw(w.t, "executor"))
	it.Continues = w.oneIn(8, "continues")
	if w.Metric != nil && !w.oneIn(8, "no score") {
		it.Checkpoint.Score = new(float64(rapid.IntRange(0, 40).Draw(w.t, "score")))
	}
	return it
}

func (w *wander) attempt() Move {
	require.Positive(w.t, w.Left())
	require.Empty(w.t, w.Approach.Failure, "an approach that has ended does not run")
	require.LessOrEqual(w.t, w.Approach.Stalls, w.most.Stalls)
	require.LessOrEqual(w.t, w.Ended, w.most.Approaches+w.BlockerTests)
	if w.MayAskLeave() && w.oneIn(10, "asks leave") {
		w.Requests++
		return w.answered()
	}
	if w.Approach.Dropped {
		w.RestartFromBest()
	}
	_, move := w.Attempted(w.execute())
	return move
}

func (w *wander) answered() Move {
	if w.oneIn(10, "rejected") {
		return End(RejectedByUser, "")
	}
	return w.move
}

func (w *wander) mend() Move {
	if !w.Repairs.Reserved {
		require.Positive(w.t, w.RoundsAvailable())
		require.NotContains(w.t, w.settled, w.Iterations+1)
		w.settled[w.Iterations+1] = 0
	}
	w.Reserve()
	if w.MayAskLeave() && w.oneIn(6, "asks leave") {
		w.Requests++
		return w.answered()
	}
	w.repairs++
	require.LessOrEqual(w.t, w.repairs, 10)
	_, _, move := w.Repaired(w.execute())
	require.NotEqual(w.t, Complete, move.State, "a repair never passes itself")
	w.settled[w.Iterations]++
	return move
}

func (w *wander) plan() Move {
	return w.Begin("goal", nil, Plan{Text: "plan", Slug: fmt.Sprint(rapid.IntRange(0, 1000).Draw(w.t, "slug"))})
}

func (w *wander) step() Move {
	switch w.move.Step {
	case StepLookup:
		_, move := w.LookedUp(rapid.SampledFrom([]int{0, 0, 0, 2, 3, 4}).Draw(w.t, "failures"))
		return move
	case StepAttempt:
		return w.attempt()
	case StepRepair:
		return w.mend()
	case StepReview:
		require.True(w.t, w.Last.AllPassed())
		if w.oneIn(10, "passes") {
			return w.Reviewed(nil)
		}
		return w.Reviewed(major(fmt.Sprint(rapid.IntRange(0, 3).Draw(w.t, "finding"))))
	case StepReplan:
		if w.oneIn(20, "no plan") {
			return w.NoPlan()
		}
		return w.plan()
	case StepDiminishing:
		return w.Diminished(!w.oneIn(6, "gives up"), "")
	case StepEscalate:
		return w.Escalated(!w.oneIn(3, "gives up"))
	case StepBlocker:
		move := w.Tested(w.Questions(!w.oneIn(3, "in its control")), !w.oneIn(4, "no plan"))
		if move.Step == StepRest {
			w.plan() // it is adopted before the rest
		}
		return move
	case StepBlocked:
		w.approvals++
		require.LessOrEqual(w.t, w.approvals, 2)
		move := w.Unblocked()
		require.GreaterOrEqual(w.t, w.Left(), w.Limits().MaxIterations)
		return move
	default:
		require.Equal(w.t, StepRest, w.move.Step)
		w.rests++
		require.Equal(w.t, 1, w.rests)
		return Move{Step: StepLookup}
	}
}

// toTheEnd runs the task until it ends, or is cut short as by a cancellation.
func (w *wander) toTheEnd() {
	w.runs, w.repairs, w.approvals, w.rests = 0, 0, 0, 0
	w.allowance = w.Extensions * w.most.MaxIterations
	const mostSteps = 2_000
	for steps := 0; w.move.Step != StepEnd && !w.oneIn(200, "cut short"); steps++ {
		require.Less(w.t, steps, mostSteps, "the task does not end")
		if w.oneIn(40, "override") {
			w.setProfile()
			w.allowance = max(w.allowance, w.Extensions*w.most.MaxIterations)
		}
		if w.move = w.Guard(w.move, w.oneIn(300, "cost reached")); w.move.Step != StepEnd {
			w.move = w.step()
		}
	}
	if w.Repairs.Reserved {
		w.RepairNotRun()
		w.settled[w.Iterations]++
	}
}

// store takes the course through JSON, as the ledger does between a task's runs.
func (w *wander) store() {
	data, err := json.Marshal(w.Course)
	require.NoError(w.t, err)
	w.Course = Course{}
	require.NoError(w.t, json.Unmarshal(data, &w.Course))
}

func TestEveryCourseEndsWithinItsLimits(t *testing.T) {
	// The same courses every time, unless -rapid.seed asks for others.
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
		require.NoError(t, flag.Set("rapid.checks", "500"))
	}
	rapid.Check(t, func(t *rapid.T) {
		w := &wander{trial: newTrial(Standard), t: t, settled: map[int]int{}}
		w.letters = rapid.SliceOfN(rapid.SampledFrom([]rune("simpxg")), 1, 6).Draw(t, "letters")
		w.setProfile()
		if w.oneIn(3, "metric") {
			w.Metric = &Metric{MinDelta: 1}
		}
		for range rapid.IntRange(1, 3).Draw(t, "runs") {
			w.toTheEnd()
			if w.move.Step == StepEnd {
				require.Equal(t, Ended, w.move.State.Phase())
			}
			w.store()
			w.move = w.Reopen(w.move, w.oneIn(2, "by a person"))
		}
		for iteration, settlements := range w.settled {
			require.Equal(t, 1, settlements, "iteration %d", iteration)
		}
	})
}
