package workflows

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/task"
)

func TestARepairIsAChildOnItsParentsBudget(t *testing.T) {
	s := newStage(t, "p")
	s.reviews = "a"
	var child RepairInput
	s.cues = append(s.cues, func() {
		s.env.SetOnChildWorkflowStartedListener(func(_ *workflow.Info, _ workflow.Context, args converter.EncodedValues) {
			assert.NoError(t, args.Get(&child))
			assert.Equal(t, []policy.Settlement{""}, s.settlements(), "it is reserved first")
		})
	})
	s.run(policy.Complete)

	assert.Equal(t, "fix", child.ParentTaskID)
	assert.Equal(t, "a", child.Iteration.Brief.Findings[0].ID)
	assert.Equal(t, "attempt review repair review report", s.steps())
	assert.Equal(t, []string{"AP-01 progress", "AP-01 complete"}, s.rows())
	assert.Equal(t, []policy.Settlement{policy.ValidationPassed}, s.settlements())
}

func TestATaskThatFirstPassesAtNineGetsThreeRepairs(t *testing.T) {
	s := newStage(t, strings.Repeat("i", 8)+"p")
	s.reviews = "abcdefgh"
	assert.Equal(t, "persistence-exhausted", s.run(policy.DeferredExhausted).Reason)
	assert.Equal(t, nTimes(3, policy.ValidationPassed), s.settlements())
	assert.Equal(t, nTimes(12, "AP-01 progress"), s.rows())
	assert.Len(t, s.callsOf("review"), 4)
}

func TestTenRepairsExhaustTheReview(t *testing.T) {
	s := newStage(t, "p")
	s.reviews = "abcdefghijklmnop"
	assert.Equal(t, "review-exhausted", s.run(policy.DeferredExhausted).Reason)
	assert.Len(t, s.settlements(), 10)
}

func TestRepairsForceAReplan(t *testing.T) {
	for name, tc := range map[string]struct {
		script, reviews, steps string
		last                   int
	}{
		"when a finding outlives two": {"p", "aaa", "attempt review repair review repair review replan attempt review report", 2},
		"when two break the checks":   {"piip", "a", "attempt review repair repair replan attempt review report", 2},
		"when one changes nothing":    {"psp", "a", "attempt review repair replan attempt review report", 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, tc.script)
			s.reviews = tc.reviews
			s.run(policy.Complete)
			assert.Equal(t, tc.steps, s.steps())
			assert.Equal(t, "AP-01 stall", s.rows()[tc.last])
			assert.Equal(t, "replan-triggered", s.detail().Attempts[tc.last].Note)
		})
	}
}

func TestARepairThatAsksLeaveKeepsItsOneReservation(t *testing.T) {
	s := newStage(t, "pap")
	s.reviews = "a"
	s.answerAt(oneDay, policy.BlockedApproval, policy.Approve)
	s.run(policy.Complete)
	assert.Equal(t, "attempt review repair perform repair review report", s.steps())
	assert.Equal(t, []policy.Settlement{policy.ValidationPassed}, s.settlements())
}

func TestARepairThatCannotStartIsRefunded(t *testing.T) {
	s := newStage(t, "p")
	s.reviews = "a"
	s.instead("repair", 1, activities.Called{Halt: &activities.Halt{State: policy.Failed, Reason: "the executor is unavailable"}})
	s.run(policy.Failed)
	assert.Equal(t, 11, s.detail().Budget-s.detail().Iterations)

	s.retry("p")
	assert.Equal(t, []policy.Settlement{policy.RepairStartFailed, policy.ValidationPassed}, s.settlements())
	assert.Equal(t, []string{"repair-start-failed", "validation-passed"}, s.verdicts(task.EventRepair))
}

func TestWithReviewOffTheChecksDecide(t *testing.T) {
	s := newStage(t, "p")
	s.spec.Review = policy.ReviewOff
	s.run(policy.Complete)
	assert.Equal(t, "attempt report", s.steps())
}
