package workflows

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	sdkactivity "go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// everyStep sets a task on a course that takes each step that calls an agent.
func everyStep(t *testing.T) *stage {
	s := newStage(t, "ammpxxx")
	s.reviews, s.uncontrollable = "a", true
	s.answerAt(oneDay, policy.BlockedApproval, policy.Approve)
	s.answerAt(2*oneDay, policy.BlockedApproval, policy.Reject)
	return s
}

func TestAStepThatHaltsIsWhereARetryBegins(t *testing.T) {
	for step, want := range map[string]string{
		"attempt": "attempt review report",
		"critic":  "critic replan attempt review report",
		"replan":  "replan attempt review report",
		"review":  "review report",
		"repair":  "repair review report",
		"perform": "attempt review report", // an approval does not outlast the run
	} {
		t.Run(step, func(t *testing.T) {
			s := everyStep(t)
			s.instead(step, 1, activities.Called{Halt: &activities.Halt{State: policy.Failed, Reason: "no usable reply"}})
			assert.Equal(t, "no usable reply", s.run(policy.Failed).Reason)
			assert.NotContains(t, s.rows(), "AP-02 complete")
			assert.Empty(t, s.callsOf("report"))
			halted := s.calls[len(s.calls)-1]

			s.retry("p")
			assert.Equal(t, want, s.steps())
			assert.Greater(t, s.calls[0].Key[:3], halted.Key[:3])
		})
	}
}

func TestRetryAfterTheReporterFailedRunsOnlyTheReporter(t *testing.T) {
	s := newStage(t, "p")
	s.instead("report", 1, activities.Called{Halt: &activities.Halt{State: policy.Failed}})
	commit := s.run(policy.Failed).Commit
	s.retry("x")
	assert.Equal(t, "report", s.steps())
	assert.Equal(t, commit, s.detail().Commit)
}

func TestRetryFromEachEnd(t *testing.T) {
	for name, tc := range map[string]struct {
		script string
		setUp  func(*stage)
		state  policy.State
		first  string
		left   int
	}{
		"deferred":         {"x", func(*stage) {}, policy.Deferred, "replan", 6},
		"anti-patterns":    {"p", func(s *stage) { s.failedBefore(3, "initial"); s.slugs = []string{"", ""} }, policy.Deferred, "attempt", 11},
		"out of budget":    {"i", func(*stage) {}, policy.DeferredExhausted, "attempt", 11},
		"out of repairs":   {"p", func(s *stage) { s.reviews = "abcdefghijk" }, policy.DeferredExhausted, "repair", 0},
		"out of money":     {"i", func(s *stage) { s.spec.MaxCostUSD, s.costUSD = 1, 1 }, policy.DeferredExhausted, "attempt", 10},
		"given up":         {"m", func(s *stage) { s.givesUp = true }, policy.RejectedDiminishing, "replan", 9},
		"rejected by user": {"ia", func(s *stage) { s.answerAt(oneDay, policy.BlockedApproval, policy.Reject) }, policy.RejectedByUser, "attempt", 10},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, tc.script)
			tc.setUp(s)
			commit := s.run(tc.state).Commit
			before := s.rows()

			s.retry("p")
			assert.Equal(t, tc.first, s.calls[0].step)
			assert.Equal(t, commit, s.iterations[0].Head.Commit, "its work is kept")
			assert.Len(t, s.iterations[0].Brief.Lessons, len(before))
			assert.Contains(t, s.iterations[0].Brief.Notes, "try again")
			assert.Len(t, s.rows(), len(before)+1)
			assert.Equal(t, tc.left, s.detail().Budget-s.detail().Iterations)
		})
	}
}

func TestACompleteTaskReopensOnTheCurrentBase(t *testing.T) {
	s := newStage(t, "p")
	s.run(policy.Complete)
	s.retry("p")
	assert.Equal(t, "attempt review report", s.steps())
	assert.Equal(t, "new-base", s.iterations[0].Base)
	assert.Zero(t, s.iterations[0].Head, "so that the baseline is measured again")
}

func TestCancelDuringEachCall(t *testing.T) {
	for step := range strings.FieldsSeq("attempt perform critic replan review repair blocker report") {
		t.Run(step, func(t *testing.T) {
			s := everyStep(t)
			s.hang(step, func() { s.env.CancelWorkflow() })
			s.run(policy.Cancelled)
			assert.Equal(t, step, s.calls[len(s.calls)-1].step, "nothing runs after it")
			assert.NotContains(t, s.settlements(), policy.Settlement(""))
		})
	}
}

func TestCancelDuringEachWait(t *testing.T) {
	for state, tc := range map[policy.State]struct{ script, refusedStep string }{
		policy.Queued:              {"p", "attempt"},
		policy.WaitingRateLimit:    {"p", "repair"},
		policy.BlockedIndependence: {"p", "review"},
		policy.RetryPlanned:        {"x", ""},
		policy.BlockedApproval:     {"a", ""},
	} {
		t.Run(string(state), func(t *testing.T) {
			s := newStage(t, tc.script)
			s.reviews = "a"
			s.instead(tc.refusedStep, 1, activities.Called{Refusal: &policy.Refusal{State: state}})
			s.at(time.Minute, func() { s.in(state); s.env.CancelWorkflow() })
			s.run(policy.Cancelled)

			pending, err := s.records.Ledger.PendingApprovals(0)
			assert.NoError(t, err)
			assert.Empty(t, pending)
			assert.Empty(t, s.callsOf("report"))
			assert.NotContains(t, s.settlements(), policy.Settlement(""))
			s.retry("p")
		})
	}
}

func TestContinuingAsNewAfterEveryCallChangesNothing(t *testing.T) {
	s := newStage(t, "")
	story := func(id string, historyFills bool) (calls []string, events []string) {
		s.spec.ID, s.spec.Goal, s.runs = id, id, 0
		s.cast = &cast{script: "ammpxxxxssssp", reviews: "a"}
		s.cues = append(s.cues, func() {
			s.env.SetOnActivityCompletedListener(func(*sdkactivity.Info, converter.EncodedValue, error) {
				s.env.SetContinueAsNewSuggested(historyFills)
			})
		})
		s.answerAt(oneDay, policy.BlockedApproval, policy.Approve)
		s.run(policy.Deferred)
		for _, call := range s.calls {
			calls = append(calls, call.Key+" "+call.Brief.ApproachID+" "+strings.Join(call.Brief.Notices, " "))
		}
		for _, event := range s.detail().Events {
			events = append(events, string(event.Type)+" "+event.Verdict)
		}
		return calls, events
	}
	wantCalls, wantEvents := story("steady", false)
	calls, events := story("renewed", true)
	assert.Greater(t, s.runs, len(calls)/2)
	assert.Equal(t, wantCalls, calls)
	assert.Equal(t, wantEvents, events)
}

func TestAnAnswerThatComesAsTheHistoryFillsIsKept(t *testing.T) {
	s := newStage(t, "ap")
	s.at(oneDay, func() {
		// The history is full from when the signals are being recorded.
		s.env.SetOnLocalActivityStartedListener(func(*sdkactivity.Info, context.Context, []any) { s.env.SetContinueAsNewSuggested(true) })
		s.env.SignalWorkflowSkippingWorkflowTask(SignalPersistence, "exhaustive")
		s.env.SignalWorkflow(SignalApproval, task.Answer{ID: "fix:1", Decision: policy.Approve})
	})
	s.run(policy.Complete)
	assert.Equal(t, 2, s.runs)
	assert.Equal(t, "attempt perform attempt review report", s.steps())
	assert.Equal(t, policy.Exhaustive, s.detail().Profile)
}

func TestAfterARetryTheExecutorHearsOfAnActThatWasCutOff(t *testing.T) {
	s := everyStep(t)
	s.hang("perform", func() { s.env.CancelWorkflow() })
	s.run(policy.Cancelled)
	s.retry("p")
	assert.Contains(t, strings.Join(s.iterations[0].Brief.Notices, " "), "It may have happened")
}
