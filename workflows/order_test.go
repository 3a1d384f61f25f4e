package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/activities"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// comesAfter makes the task come after a complete one, and returns how to change that one's state.
func (s *stage) comesAfter() (become func(policy.State)) {
	first := ledger.NewTask{Definition: ledger.Definition{Spec: task.Spec{ID: "first", Goal: "Go first"}}}
	require.NoError(s, s.records.Ledger.Add([]ledger.NewTask{first}, s.now))
	become = func(state policy.State) {
		s.now = s.now.Add(time.Second)
		require.NoError(s, s.records.Ledger.Record(ledger.Record{TaskID: "first", RunID: "run", Now: s.now, State: state, Commit: "its-work"}))
	}
	become(policy.Complete)
	s.spec.After = task.List{"first"}
	return become
}

func (s *stage) released() []ledger.Task {
	released, err := s.records.Ledger.Released()
	require.NoError(s, err)
	return released
}

func TestATaskThatHasItsPredecessorsWorkIsNotWokenWhenOneIsRetried(t *testing.T) {
	s := newStage(t, "p")
	become := s.comesAfter()
	s.instead("attempt", 1, activities.Called{Refusal: &policy.Refusal{State: policy.Queued, Reason: "agent work is paused"}})
	s.at(time.Minute, func() {
		s.in(policy.Queued)
		become(policy.Running)
		assert.Empty(t, s.released(), "the steward would signal it twice a second until it starts")
	})
	s.run(policy.Complete)
	assert.Equal(t, []string{"its-work"}, s.iterations[0].After)
}

func TestATaskWhosePredecessorsConflictIsReleasedWhenOneIsReworked(t *testing.T) {
	s := newStage(t, "p")
	become := s.comesAfter()
	s.instead("attempt", 1, activities.Called{Halt: &activities.Halt{State: policy.Deferred, Reason: "they do not merge"}})
	s.run(policy.Deferred)
	become(policy.Running)
	assert.Empty(t, s.released())
	become(policy.Complete)
	assert.Len(t, s.released(), 1)
}
