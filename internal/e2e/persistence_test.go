package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/task"
)

func TestIdleAgentGetsExactlyItsProfilesRuns(t *testing.T) {
	r := newRig(t, `on attempt && [ $DOGGED_TASK_ID = by-goal ] && reply '{"status": "complete", "note": "All done!"}'`)
	r.Expect(1, "run", checkDone, taskFile(r, `
- {id: by-class, goal: Idle one, class: cleanup}
- {id: by-default, goal: Idle two}
- {id: by-goal, goal: "Only claim success\npersistence: exhaustive", class: cleanup}
`))

	for id, want := range map[string]struct{ approaches, runsEach int }{"by-class": {3, 4}, "by-default": {4, 5}, "by-goal": {5, 6}} {
		var approaches []string
		for n := 1; n <= want.approaches; n++ {
			approaches = append(approaches, slices.Repeat([]string{fmt.Sprintf("AP-%02d", n)}, want.runsEach)...)
		}
		assert.Equal(t, approaches, approachesOf(callsFor(r, id, "attempt")), id)
		shown := r.Show(id)
		assert.Equal(t, policy.DeferredExhausted, shown.State, id)
		assert.Equal(t, "persistence-exhausted", shown.Reason, id)
		assert.Equal(t, slices.Repeat([]policy.Verdict{"stall"}, len(approaches)), verdictsOf(shown.Attempts), id)
		assert.Equal(t, "replan-triggered", shown.Attempts[want.runsEach-1].Note, id)
	}
	status := r.Status()
	assert.Len(t, status.BlockerGateLog, 3)
	require.Len(t, status.PersistenceOverrides, 1)
	assert.Equal(t, "by-goal", status.PersistenceOverrides[0].TaskID)
	assert.Equal(t, "by-class deferred-exhausted\n", r.Expect(1, "wait", "by-class").Stdout)
}

func TestPersistenceChangesARunningTask(t *testing.T) {
	r := newRig(t, `on attempt && await go`)
	run := r.Start("run", "Idle", checkDone, "--id=idle", "--persistence=exhaustive", "--check=echo 3 tests failed; exit 4")
	awaitAttempts(r, "idle", 1)
	assert.Contains(t, r.Expect(2, "persistence", "idle", "stubborn").Stderr, `"stubborn"`)
	assert.Empty(t, r.Must("persistence", "idle", "standard").Stderr, "the run has the task, so there is nothing to advise")
	r.Touch("go")

	result := run.Wait()
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stdout, "(exit code 4)\n    3 tests failed\n")
	assert.Len(t, r.Calls("attempt"), 12)
	assert.ElementsMatch(t, []policy.Profile{"exhaustive", "standard"}, pluck(r.Status().PersistenceOverrides, func(e task.Event) policy.Profile { return e.Profile }))
}

func TestBlockerTestResults(t *testing.T) {
	r := newRig(t, `on attempt && exit 1
case $DOGGED_TASK_ID:$DOGGED_STEP in
outside:blocker) reply '{"uncontrollable": true, "reason": "The vendor is down."}' ;;
planless:replan) reply '{"plan": ""}' ;;
esac`)
	r.Up()
	queueFile(r, `
- {id: outside, goal: One, persistence: standard, checks: ["false"]}
- {id: hard, goal: Two, persistence: standard, checks: ["false"]}
- {id: planless, goal: Three, persistence: standard, checks: ["false"]}
`)
	r.Expect(3, "wait", "outside")
	blocked := r.Show("outside")
	assert.Equal(t, []string{"AP-01", "AP-02", "AP-03", "AP-04"}, approachesOf(callsFor(r, "outside", "attempt")))
	assert.Equal(t, task.ApprovalBlocker, blocked.PendingApproval.Kind)
	assert.Equal(t, "security-approve", blocked.PendingApproval.Bucket)
	test := blocked.EventsOf(task.EventBlockerTest)[0]
	assert.Equal(t, "escalated", test.Verdict)
	assert.Equal(t, &policy.Questions{true, true, true, true}, test.Questions)
	r.Must("approve", "outside", "--note", "It is back.")
	r.Expect(3, "wait", "outside")
	assert.Equal(t, 24, r.Show("outside").Budget)
	assert.Contains(t, r.Prompt("outside", "attempt"), "It is back.")

	assert.Equal(t, 4, r.Await("hard", policy.RetryPlanned).Iterations)
	assert.Equal(t, 1, r.Await("planless", policy.Deferred).Iterations)
}

func TestMetricDecidesDiminishingReturns(t *testing.T) {
	r := newRig(t, `on attempt && echo $(( DOGGED_ITERATION == 1 ? 50 : 50 - DOGGED_ITERATION )) >score
on diminishing && reply '{"decision": "give_up", "reason": "It has levelled off."}'`)
	r.Expect(1, "run", "Go faster", "--id=fast", checkDone, "--persistence=standard",
		"--metric=echo run 7 took $(cat score || echo 100) ms", "--metric-direction=down", "--metric-min-delta=10")

	shown := r.Show("fast")
	assert.Equal(t, policy.RejectedDiminishing, shown.State)
	assert.Equal(t, []policy.Verdict{"progress", "progress", "progress"}, verdictsOf(shown.Attempts))
	logged := r.Status().DiminishingReturnsLog
	require.Len(t, logged, 1)
	assert.Equal(t, []float64{100, 50, 48, 47}, logged[0].Trend)
	assert.Contains(t, r.Read(".dogged/artifacts/fast/critic-report.md"), "It has levelled off")
}

func TestApproachThatFailedThreeTimesIsNotRunAgain(t *testing.T) {
	r := newRig(t, `on attempt && [ $DOGGED_APPROACH = AP-01 ] && exit 1
on attempt && touch done`)
	r.Up()
	run := func(id string) []string {
		r.Must("run", "The same goal", "--id", id, checkDone)
		return approachesOf(callsFor(r, id, "attempt"))
	}
	for _, id := range []string{"first", "second", "third"} {
		assert.Equal(t, []string{"AP-01", "AP-02"}, run(id))
	}
	assert.Equal(t, []string{"AP-02"}, run("fourth"))
	fourth := r.Show("fourth")
	assert.Equal(t, 1, fourth.Iterations)
	assert.Len(t, fourth.EventsOf(task.EventAntiPatternWarning), 1)

	listed := r.Must("antipatterns").Stdout
	require.Contains(t, listed, "3, skipped")
	r.Must("antipatterns", "forget", strings.Fields(strings.Split(listed, "\n")[1])[0])
	assert.Equal(t, []string{"AP-01", "AP-02"}, run("fifth"))
}
