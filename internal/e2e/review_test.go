package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

func TestRepairsSpendOnlyTheIterationsThatAreLeft(t *testing.T) {
	r := newRig(t, `on attempt repair && echo $DOGGED_ITERATION >count
on review && reply "{\"verdict\": \"reject\", \"findings\": [{\"id\": \"F$DOGGED_ITERATION\", \"severity\": \"major\", \"summary\": \"Still wrong.\"}]}"`)
	r.Expect(1, "run", "Count to nine", "--id=late", "--persistence=standard", "--check=test $(cat count) -ge 9", "--metric=cat count")

	assert.Len(t, r.Calls("attempt"), 9)
	assert.Equal(t, []int{10, 11, 12}, pluck(r.Calls("repair"), func(c rig.Call) int { return c.Iteration }))
	assert.Contains(t, r.Prompt("late", "repair"), "Still wrong.")
	shown := r.Show("late")
	assert.Equal(t, policy.DeferredExhausted, shown.State)
	assert.Equal(t, "persistence-exhausted", shown.Reason)
	assert.Len(t, shown.Attempts, 12)
	assert.Equal(t, []policy.Settlement{"validation-passed", "validation-passed", "validation-passed"},
		pluck(shown.Repairs, func(r task.Reservation) policy.Settlement { return r.Settlement }))
}

func TestCriticThatCannotAnswerNeverPasses(t *testing.T) {
	const pass = `echo '{"verdict": "pass", "findings": []}'; `
	critics := map[string]struct {
		lines string
		want  policy.State
	}{
		"limited":     {pass + isRateLimited, policy.WaitingRateLimit},
		"unreachable": {refusesConnections, policy.Failed},
		"garbage":     {`reply 'Looks good to me: pass!'`, policy.Failed},
		"crashing":    {pass + "exit 1", policy.Failed},
		"groundless":  {`reply '{"verdict": "reject", "findings": []}'`, policy.Failed},
	}
	r := newRig(t, "")
	agents, tasks := r.Agent("writer", rig.Fixes), ""
	for id, critic := range critics {
		agents += r.Agent(id, critic.lines)
		tasks += "- {id: " + id + ", goal: Make done, checks: [test -f done], critic_by: " + id + "}\n"
	}
	r.Write("dogged.yaml", "agents:\n"+agents)
	r.Up()
	queueFile(r, tasks)
	for id, critic := range critics {
		shown := r.Await(id, critic.want)
		assert.Equal(t, []policy.Verdict{"progress"}, verdictsOf(shown.Attempts), id)
	}
	assert.Empty(t, r.Status().CriticLog)

	r.Must("retry", "garbage", "--critic-by=writer")
	r.Must("wait", "garbage")
	assert.Equal(t, []string{"attempt", "review", "review", "review", "report"}, stepsOf(callsFor(r, "garbage")))
}

func TestRequiredReviewWaitsForAnIndependentCritic(t *testing.T) {
	const lines = "on attempt && echo weakened >date_test.go\n" + rig.Fixes
	r := newRig(t, lines)
	gittest.Commit(t, r.Dir, "Add a test", gittest.Files{"date_test.go": "strict\n"})
	up := r.Up()
	queueFile(r, numberedTasks("strict", 2, "review: required"))
	foreground := []string{"run", "Make done", checkDone, "--review=required", "--critic-by=scripted"}
	r.Expect(3, foreground...)
	assert.Equal(t, "strict-1 blocked-independence\nstrict-2 blocked-independence\n", r.Expect(3, "wait", "strict-1", "strict-2").Stdout)
	assert.Empty(t, r.Calls("review"))

	r.Must("approve", "strict-1")
	r.Must("wait", "strict-1")
	assert.Regexp(t, `(?s)not independent.*date.?_test\.go`, r.Read(".dogged/artifacts/strict-1/result.md"))

	r.Write("dogged.yaml", "agents:\n"+r.Agent("scripted", lines)+r.Agent("outsider", "")+"roles: {critic: {agent: outsider}}\n")
	r.Must("wait", "strict-2")
	shown := r.Show("strict-2")
	assert.Equal(t, 1, shown.Iterations)
	require.Equal(t, []string{"outsider"}, agentsOf(callsFor(r, "strict-2", "review")))
	assert.True(t, *shown.LastReview().Independent)
	assert.Len(t, r.Status().PendingApprovals, 1)

	up.Interrupt()
	r.Write("dogged.yaml", "agents:\n"+strings.Replace(r.Agent("scripted", lines), "family: scripted", "family: another", 1))
	r.Must(foreground...)
}
