package workflows

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/activities"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

func TestATaskStallsIsReplannedAndCompletes(t *testing.T) {
	s := newStage(t, "ssssip")
	outcome := s.run(policy.Complete)

	assert.Equal(t, "dogged/fix", outcome.Branch)
	assert.Equal(t, "commit-2", outcome.Commit)
	assert.Equal(t, "attempt attempt attempt attempt replan attempt attempt review report", s.steps())
	assert.Equal(t, append(nTimes(4, "AP-01 stall"), "AP-02 progress", "AP-02 complete"), s.rows())
	assert.Equal(t, "replan-triggered", s.detail().Attempts[3].Note)
	assert.Equal(t, "it ended complete", s.detail().Summary)
	brief := s.iterations[4].Brief
	assert.Equal(t, "after-AP-01", brief.Plan)
	assert.Len(t, brief.Lessons, 4)
}

func TestAnIdleAgentExhaustsItsTask(t *testing.T) {
	s := newStage(t, "s")
	assert.Equal(t, "persistence-exhausted", s.run(policy.DeferredExhausted).Reason)
	assert.Equal(t, slices.Concat(nTimes(4, "AP-01 stall"), nTimes(4, "AP-02 stall"), nTimes(4, "AP-03 stall")), s.rows())
	assert.Equal(t, []string{"deferred-exhausted"}, s.verdicts(task.EventBlockerTest))
}

func TestADroppedIdeaRestartsFromTheBestCheckpoint(t *testing.T) {
	s := newStage(t, "pxmsssp") // the second run is a repair
	s.reviews = "a"
	s.run(policy.Complete)
	var restarts []string
	for _, in := range s.iterations {
		restarts = append(restarts, in.RestartFrom.Commit)
	}
	assert.Equal(t, append(nTimes(6, ""), "commit-1"), restarts)
}

func TestRetryPlannedWakesAfterAnHourAndOnlyOnce(t *testing.T) {
	s := newStage(t, "x")
	s.at(time.Minute, func() { s.env.SignalWorkflow(SignalWake, nil) })
	s.at(time.Hour-time.Second, func() { assert.Equal(t, 4, s.in(policy.RetryPlanned).Iterations) })
	began := s.now
	s.run(policy.Deferred)

	assert.Equal(t, time.Hour, s.now.Sub(began))
	assert.Equal(t, []string{"AP-01 failed", "AP-02 failed", "AP-03 failed", "AP-04 failed", "AP-05 failed"}, s.rows())
	assert.Equal(t, []string{"retry-planned", "deferred"}, s.verdicts(task.EventBlockerTest))
	assert.Equal(t, &policy.Questions{true, true, true, false}, s.events(task.EventBlockerTest)[0].Questions)
}

func TestACommanderWithNoPlanDefersTheTask(t *testing.T) {
	s := newStage(t, "x")
	s.slugs = []string{""}
	s.run(policy.Deferred)
	assert.Equal(t, "attempt replan blocker report", s.steps())
}

func TestARateLimitIsWaitedOutAtNoCost(t *testing.T) {
	for _, step := range []string{"attempt", "replan", "review", "repair", "report"} {
		t.Run(step, func(t *testing.T) {
			s := newStage(t, "xp")
			reset := s.now.Add(5 * time.Hour)
			s.reviews = "a"
			s.instead(step, 1, activities.Called{Agent: "script", Refusal: &policy.Refusal{State: policy.WaitingRateLimit, Until: reset}})
			s.at(5*time.Hour-time.Second, func() { assert.Contains(t, s.in(policy.WaitingRateLimit).Reason, "05:00:00 UTC") })
			s.run(policy.Complete)

			assert.Equal(t, reset, s.now)
			assert.Equal(t, []string{"AP-01 failed", "AP-02 progress", "AP-02 complete"}, s.rows())
			calls := s.callsOf(step)
			assert.NotEqual(t, calls[0].Key, calls[1].Key, "the refused run must not be taken up again")
		})
	}
}

func TestAQueuedTaskGoesOnWhenWoken(t *testing.T) {
	s := newStage(t, "p")
	s.instead("attempt", 1, activities.Called{Refusal: &policy.Refusal{State: policy.Queued, Reason: "agent work is paused"}})
	s.at(time.Minute, func() {
		assert.Equal(t, "agent work is paused", s.in(policy.Queued).Reason)
		s.env.SignalWorkflow(SignalWake, nil)
	})
	began := s.now
	s.run(policy.Complete)
	assert.Equal(t, time.Minute, s.now.Sub(began))
	assert.False(t, s.callsOf("attempt")[1].Started)
}

func TestDiminishingReturnsGoToTheCritic(t *testing.T) {
	t.Run("who forces a replan", func(t *testing.T) {
		s := newStage(t, "msmp")
		s.run(policy.Complete)
		assert.Equal(t, "attempt attempt attempt critic replan attempt review report", s.steps())
		assert.Equal(t, "try a lexer", s.callsOf("replan")[0].Brief.Advice)
		assert.True(t, slices.ContainsFunc(s.events(task.EventState), func(e task.Event) bool { return e.State == policy.DeferredDiminishing }))
	})
	t.Run("who gives up, after a wait", func(t *testing.T) {
		s := newStage(t, "m")
		s.givesUp = true
		s.instead("critic", 1, activities.Called{Refusal: &policy.Refusal{State: policy.Queued}})
		assert.Equal(t, "hopeless", s.run(policy.RejectedDiminishing).Reason)
		logged := s.events(task.EventDiminishing)
		require.Len(t, logged, 1)
		assert.Equal(t, "checks", logged[0].Metric)
		assert.Equal(t, []float64{0, 0, 0}, logged[0].Trend)
	})
}

// failedBefore records failures of other tasks with the same goal.
func (s *stage) failedBefore(n int, slugs ...string) {
	var rows ledger.Rows
	for _, slug := range slugs {
		for i := range n {
			rows.Failures = append(rows.Failures, task.Failure{
				TS: s.now, TaskID: strings.Repeat("t", i+1), ApproachID: slug, Slug: slug, Kind: policy.FailureStall,
				InputsHash: policy.InputsHash(s.spec.Goal, s.spec.Checks, slug), GoalHash: policy.InputsHash(s.spec.Goal, s.spec.Checks, ""),
			})
		}
	}
	require.NoError(s, s.records.Ledger.Record(ledger.Record{TaskID: "earlier", State: policy.Running, Rows: rows}))
}

func TestAnApproachThatFailedThreeTimesDoesNotRunAFourth(t *testing.T) {
	s := newStage(t, "xpxpxpp")
	for _, id := range []string{"first", "second", "third"} {
		s.spec.ID = id
		s.run(policy.Complete)
		assert.Equal(t, []string{"AP-01 failed", "AP-02 complete"}, s.rows())
		assert.Empty(t, s.events(task.EventAntiPatternWarning))
	}
	s.spec.ID = "fourth"
	s.run(policy.Complete)
	assert.Equal(t, []string{"AP-02 complete"}, s.rows())
	assert.Len(t, s.events(task.EventAntiPatternWarning), 1)
	assert.Equal(t, 3, s.callsOf("replan")[3].Brief.AntiPatterns[0].Count, "the commander is told")
}

func TestAntiPatternsEscalate(t *testing.T) {
	for name, tc := range map[string]struct {
		slugs   []string
		givesUp bool
		state   policy.State
		steps   string
	}{
		"to a new plan":       {[]string{"a", "b"}, false, policy.Complete, "replan replan critic replan attempt review report"},
		"to a known plan":     {[]string{"a", "b", "a"}, false, policy.Deferred, "replan replan critic replan report"},
		"to no plan":          {[]string{"", ""}, false, policy.Deferred, "replan critic replan report"},
		"to a critic's no go": {[]string{"a", "b"}, true, policy.Deferred, "replan replan critic report"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, "p")
			s.slugs, s.givesUp = tc.slugs, tc.givesUp
			s.failedBefore(4, "initial", "a", "b")
			s.run(tc.state)
			assert.Equal(t, tc.steps, s.steps())
			assert.Empty(t, s.events(task.EventAntiPatternWarning), "only a count of exactly 3 warns")
		})
	}
}

func TestTheCostCap(t *testing.T) {
	t.Run("ends a task without a reporter", func(t *testing.T) {
		s := newStage(t, "i")
		s.spec.MaxCostUSD, s.costUSD = 1, 0.5
		assert.Equal(t, "cost-exhausted", s.run(policy.DeferredExhausted).Reason)
		assert.Equal(t, "attempt attempt", s.steps())
	})
	t.Run("lets passing work be reviewed", func(t *testing.T) {
		s := newStage(t, "ip")
		s.spec.MaxCostUSD, s.costUSD = 1, 0.5
		s.run(policy.Complete)
		assert.Len(t, s.callsOf("review"), 1)
	})
}

func TestThePersistenceSignalChangesARunningTask(t *testing.T) {
	s := newStage(t, "i")
	s.spec.Persistence, s.spec.Class = "", policy.ClassDigest
	s.instead("attempt", 3, activities.Called{Refusal: &policy.Refusal{State: policy.Queued}})
	var refused *error
	s.at(time.Minute, func() {
		assert.Equal(t, 12, s.in(policy.Queued).MaxIterations)
		refused = s.update(SignalPersistence, "forever")
		s.env.SignalWorkflow(SignalPersistence, task.Override{Profile: policy.Persistent, By: "ci"})
	})
	s.run(policy.DeferredExhausted)

	assert.ErrorContains(t, *refused, `unknown profile "forever"`)
	assert.Len(t, s.rows(), 20)
	overrides := s.events(task.EventPersistence)
	require.Len(t, overrides, 1)
	assert.Equal(t, "ci", overrides[0].RequestedBy)
}

func TestAnInvalidTaskIsRefusedBeforeAnyAgentRuns(t *testing.T) {
	s := newStage(t, "p")
	s.spec.Class = "chore"
	assert.ErrorContains(t, s.execute(nil), `unknown class "chore"`)
	assert.Empty(t, s.calls)
}

func TestATaskComesAfterAnother(t *testing.T) {
	s := newStage(t, "x")
	s.spec.ID, s.slugs = "first", []string{""}
	s.run(policy.Deferred)
	first := s.spec

	s.spec.ID, s.spec.After, s.calls = "second", task.List{"first"}, nil
	assert.Equal(t, "it comes after first, which ended deferred", s.run(policy.Deferred).Reason)
	assert.Empty(t, s.calls)
	second := s.spec

	s.spec = first
	s.retry("p")
	s.spec = second
	s.retry("p")
	assert.Equal(t, []string{"commit-1"}, s.iterations[0].After)
}

func TestAnExpiredAntiPatternNoLongerCounts(t *testing.T) {
	s := newStage(t, "p")
	s.now = s.now.Add(-91 * oneDay)
	s.failedBefore(3, "initial")
	s.run(policy.Complete)
	assert.Equal(t, []string{"AP-01 complete"}, s.rows())
}
