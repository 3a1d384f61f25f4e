package workflows

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/task"
)

func TestAParkedTaskResumesAfterNinetyDays(t *testing.T) {
	s := newStage(t, "ap")
	s.at(89*oneDay, func() {
		status := s.in(policy.BlockedApproval)
		assert.Zero(t, status.Iterations)
		assert.Equal(t, "npm publish", status.PendingApproval.Command)
		assert.Equal(t, task.ApprovalKind("act"), status.PendingApproval.Kind)
		assert.Equal(t, "security-approve", status.PendingApproval.Bucket)
	})
	s.answerAt(90*oneDay, policy.BlockedApproval, policy.Approve)
	began := s.now
	s.run(policy.Complete)

	assert.Equal(t, 90*oneDay, s.now.Sub(began))
	assert.Equal(t, "attempt perform attempt review report", s.steps())
	assert.Equal(t, []string{"AP-01 complete"}, s.rows())
	assert.Contains(t, s.iterations[1].Brief.Notices[0], "published")
	assert.Equal(t, "owner", s.events(task.EventApprovalAnswered)[0].By)
}

func TestModifyPerformsNothingAndPassesTheNoteOn(t *testing.T) {
	s := newStage(t, "ap")
	s.answerAt(oneDay, policy.BlockedApproval, policy.Modify)
	s.run(policy.Complete)
	assert.Equal(t, "attempt attempt review report", s.steps())
	assert.Equal(t, []string{"a note"}, s.iterations[1].Brief.Notes)
}

func TestRejectEndsTheTask(t *testing.T) {
	s := newStage(t, "a")
	s.answerAt(oneDay, policy.BlockedApproval, policy.Reject)
	assert.Equal(t, "rejected by owner: a note", s.run(policy.RejectedByUser).Reason)
	assert.Equal(t, "attempt report", s.steps())
}

func TestAnActThatWasCutOffIsAskedForAgain(t *testing.T) {
	s := newStage(t, "ap")
	s.unsure = true
	s.answerAt(oneDay, policy.BlockedApproval, policy.Approve)
	s.at(2*oneDay, func() {
		again := s.in(policy.BlockedApproval).PendingApproval
		assert.Equal(t, "fix:2", again.ID)
		assert.Equal(t, "npm publish", again.Command)
		assert.Contains(t, again.Reason, "may have happened")
	})
	s.answerAt(3*oneDay, policy.BlockedApproval, policy.Modify)
	s.run(policy.Complete)
	assert.Len(t, s.callsOf("perform"), 1)
}

func TestAFourthRequestInOneIterationFails(t *testing.T) {
	s := newStage(t, "aaaaap")
	for day := range 4 {
		s.answerAt(time.Duration(day+1)*oneDay, policy.BlockedApproval, policy.Modify)
	}
	s.run(policy.Complete)
	assert.Equal(t, "attempt attempt attempt attempt replan attempt attempt review report", s.steps())
	assert.Equal(t, []string{"AP-01 failed", "AP-02 complete"}, s.rows())
}

func TestSignalsThatAnswerNothingChangeNothing(t *testing.T) {
	s := newStage(t, "aap")
	signal := func(payloads ...any) {
		for _, payload := range payloads {
			s.env.SignalWorkflow(SignalApproval, payload)
		}
	}
	first := task.Answer{ID: "fix:1", Decision: policy.Approve}
	malformed := []any{
		nil, 7, "approve", []byte("{\xff"), task.Answer{ID: "fix:1"}, task.Answer{Decision: policy.Approve},
		task.Answer{ID: "fix:1", Decision: "maybe"}, task.Answer{ID: "fix:1", Decision: policy.Modify},
		task.Answer{ID: "fix:1", Decision: policy.Approve, Note: strings.Repeat("x", task.MaxNoteLength+1)},
	}
	pendingIs := func(id string, ignored int) {
		assert.Equal(t, id, s.in(policy.BlockedApproval).PendingApproval.ID)
		assert.Len(t, s.events(task.EventSignalIgnored), ignored)
	}
	s.instead("attempt", 1, activities.Called{Refusal: &policy.Refusal{State: policy.Queued}})
	s.at(time.Minute, func() { signal(first) }) // early
	s.at(1*oneDay, func() { pendingIs("fix:1", 1); signal(malformed...) })
	s.at(2*oneDay, func() { pendingIs("fix:1", 10); signal(task.Answer{ID: "fix:2", Decision: policy.Reject}) })
	s.at(3*oneDay, func() { pendingIs("fix:1", 11); signal(first, first) }) // repeated
	s.at(4*oneDay, func() { pendingIs("fix:2", 12); signal(first) })        // stale
	s.at(5*oneDay, func() { pendingIs("fix:2", 13) })
	s.answerAt(6*oneDay, policy.BlockedApproval, policy.Modify)
	s.run(policy.Complete)
	assert.Len(t, s.callsOf("perform"), 1)
	assert.Len(t, s.events(task.EventApprovalAnswered), 2)
}

func TestTheUpdateTellsItsSender(t *testing.T) {
	s := newStage(t, "ap")
	var wrong, malformed, right *error
	s.at(1*oneDay, func() { wrong = s.update(SignalApproval, task.Answer{ID: "fix:9", Decision: policy.Approve}) })
	s.at(2*oneDay, func() { malformed = s.update(SignalApproval, "yes") })
	s.at(3*oneDay, func() { right = s.update(SignalApproval, task.Answer{ID: "fix:1", Decision: policy.Approve}) })
	s.run(policy.Complete)
	assert.ErrorContains(t, *wrong, "the pending approval is fix:1")
	assert.ErrorContains(t, *malformed, "an answer must be")
	assert.NoError(t, *right)
	assert.Len(t, s.callsOf("perform"), 1)
}

func TestABlockerIsApprovedTwiceAtMost(t *testing.T) {
	s := newStage(t, "x")
	s.uncontrollable = true
	s.at(time.Hour, func() {
		approval := s.in(policy.BlockedApproval).PendingApproval
		require.Equal(t, task.ApprovalKind("blocker"), approval.Kind)
		assert.Equal(t, "no API key", approval.Reason)
	})
	s.answerAt(1*oneDay, policy.BlockedApproval, policy.Approve)
	s.answerAt(2*oneDay, policy.BlockedApproval, policy.Approve)
	s.run(policy.Deferred)
	assert.Equal(t, []string{"escalated", "escalated", "deferred"}, s.verdicts(task.EventBlockerTest))
	assert.Len(t, s.rows(), 12)
	assert.Equal(t, 36, s.detail().Budget)
}

func TestBlockedIndependence(t *testing.T) {
	blocked := func(t *testing.T) *stage {
		s := newStage(t, "p")
		s.spec.Review = policy.ReviewRequired
		s.instead("review", 1, activities.Called{Refusal: &policy.Refusal{State: policy.BlockedIndependence}})
		s.at(time.Hour, func() {
			assert.Equal(t, task.ApprovalKind("review-waiver"), s.in(policy.BlockedIndependence).PendingApproval.Kind)
		})
		return s
	}
	t.Run("ends on a waiver", func(t *testing.T) {
		s := blocked(t)
		s.answerAt(oneDay, policy.BlockedIndependence, policy.Approve)
		s.run(policy.Complete)
		assert.False(t, s.callsOf("review")[1].Independent)
		assert.False(t, *s.detail().LastReview().Independent)
		assert.Equal(t, []string{"AP-01 complete"}, s.rows())
	})
	t.Run("ends when a critic is configured", func(t *testing.T) {
		s := blocked(t)
		s.at(oneDay, func() { s.env.SignalWorkflow(SignalWake, nil) })
		s.run(policy.Complete)
		assert.True(t, s.callsOf("review")[1].Independent)
		assert.Equal(t, []string{"scripted"}, s.callsOf("review")[1].Writers)
		assert.Equal(t, []string{"AP-01 complete"}, s.rows())
	})
}

func TestAWakeAnswersNoOtherApproval(t *testing.T) {
	s := newStage(t, "a")
	s.at(oneDay, func() { s.env.SignalWorkflow(SignalWake, nil) })
	s.answerAt(2*oneDay, policy.BlockedApproval, policy.Reject)
	s.run(policy.RejectedByUser)
	assert.False(t, slices.ContainsFunc(s.calls, func(c cameo) bool { return c.step == "perform" }))
}
