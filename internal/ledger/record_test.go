package ledger

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/task"
)

var newYear = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// ledgerWith opens a new ledger, at a path that a URL would misread, and adds tasks to it.
func ledgerWith(t *testing.T, ids ...string) *Ledger {
	t.Helper()
	l, err := Open(filepath.Join(t.TempDir(), "a b?c#d%41.db"))
	require.NoError(t, err)
	t.Cleanup(l.Close)
	for _, id := range ids {
		require.NoError(t, l.Add([]NewTask{taskNamed(id)}, newYear))
	}
	return l
}

func taskNamed(id string, after ...string) NewTask {
	return NewTask{Definition: Definition{Spec: task.Spec{ID: id, Goal: "'); DROP TABLE tasks; --", After: after}}, ContentHash: "content"}
}

// read returns what a query found, and fails the test by a panic if it could not be made.
func read[T any](found T, err error) T {
	if err != nil {
		panic(err)
	}
	return found
}

func TestAddIsAllOrNothingAndRepeatable(t *testing.T) {
	l := ledgerWith(t, "a")
	require.NoError(t, l.Add([]NewTask{taskNamed("a")}, newYear))
	changed := taskNamed("a")
	changed.ContentHash = "other"
	for _, clash := range []NewTask{changed, taskNamed("A")} {
		assert.ErrorIs(t, l.Add([]NewTask{taskNamed("b"), clash}, newYear), ErrTaken)
	}
	assert.Len(t, read(l.Tasks(Filter{})), 1)
	assert.Len(t, read(l.Events("a", 0)), 1)
	assert.Equal(t, taskNamed("a").Definition, read(l.Definition("a")))
}

func TestRecordingTwiceIsRecordingOnce(t *testing.T) {
	l := ledgerWith(t, "a")
	record := Record{TaskID: "a", Now: newYear, State: policy.BlockedApproval, Pending: &task.Approval{ID: "a:1", TaskID: "a"}, Rows: Rows{
		Events:       []task.Event{{Key: "1", TaskID: "a", Type: task.EventReview}},
		Attempts:     []task.Attempt{{TaskID: "a", Iteration: 1, Verdict: policy.VerdictProgress}},
		Failures:     []task.Failure{{TaskID: "a", ApproachID: "AP-01", TS: newYear}},
		Reservations: []task.Reservation{{TaskID: "a", Iteration: 2, TS: newYear}},
	}}
	for range 2 {
		require.NoError(t, l.Record(record))
		assert.Len(t, read(l.Events("a", 1)), 1)
		assert.Equal(t, record.Attempts, read(l.Attempts("a")))
		assert.Equal(t, record.Reservations, read(l.Reservations("a")))
		assert.Equal(t, []task.Approval{*record.Pending}, read(l.PendingApprovals(0)))
		assert.Equal(t, 1, read(l.AntiPatterns())[0].Count)
		read(l.UpdateRegistry(time.Time{}))
	}
	assert.Equal(t, read(l.PendingApproval("a:1")), read(l.PendingApproval("a")))
}

func TestAReservationIsSettledOnce(t *testing.T) {
	l := ledgerWith(t, "a")
	for _, settlement := range []policy.Settlement{"", policy.ValidationPassed, policy.RepairStartFailed, ""} {
		reservation := task.Reservation{TaskID: "a", Iteration: 2, Settlement: settlement}
		require.NoError(t, l.Record(Record{TaskID: "a", State: policy.Running, Rows: Rows{Reservations: []task.Reservation{reservation}}}))
	}
	reservations := read(l.Reservations("a"))
	require.Len(t, reservations, 1)
	assert.Equal(t, policy.ValidationPassed, reservations[0].Settlement)
}

func TestARunIsPaidForOnce(t *testing.T) {
	l := ledgerWith(t, "a")
	run := task.Run{Key: "1", TaskID: "a", Agent: "claude", Started: newYear}
	ended := run
	ended.Ended, ended.CostUSD, ended.OutputTokens, ended.Outage = newYear, 0.25, 7, &policy.Outage{Trigger: policy.RateLimit}
	for range 2 {
		require.NoError(t, l.BeginRun(Admitted{Run: run}))
		require.NoError(t, l.EndRun(ended, policy.CoolDown{First: time.Minute, Most: time.Hour}))
	}
	assert.Equal(t, []task.Run{ended}, read(l.Runs("a")))
	assert.Equal(t, 0.25, read(l.Task("a")).CostUSD)
	assert.Equal(t, []Spend{{Agent: "claude", Runs: 1, OutputTokens: 7, CostUSD: 0.25}}, read(l.SpendSince(newYear.Add(23*time.Hour))))
	assert.Empty(t, read(l.SpendSince(newYear.Add(24*time.Hour))))
	assert.Equal(t, newYear.Add(time.Minute), read(l.Health("claude")).Until)
}

func TestATaskThatEndsLetsGoOfAllItHeld(t *testing.T) {
	l := ledgerWith(t, "a")
	require.NoError(t, l.Record(Record{TaskID: "a", State: policy.BlockedApproval, Pending: &task.Approval{ID: "a:1"}}))
	require.NoError(t, l.BeginRun(Admitted{Run: task.Run{Key: "1", TaskID: "a"}, Lock: "db"}))
	require.NoError(t, l.AddWaiter("a", []byte("{}")))
	require.Equal(t, "a", read(l.LockHolder("db")))

	require.NoError(t, l.Record(Record{TaskID: "a", State: policy.Cancelled, Now: newYear}))
	assert.Empty(t, read(l.LockHolder("db")))
	assert.Empty(t, read(l.OpenRuns()))
	assert.Empty(t, read(l.Waiters()))
	_, err := l.PendingApproval("a")
	assert.ErrorIs(t, err, ErrNotFound)
}

func TestLogHoldsTheLatestEventsInOrder(t *testing.T) {
	l := ledgerWith(t, "a")
	var events []task.Event
	for i, eventType := range []task.EventType{task.EventReview, task.EventRepair, task.EventState, task.EventReview, task.EventRepair} {
		events = append(events, task.Event{Key: fmt.Sprint(i), TaskID: "a", Type: eventType, Iteration: i, TS: newYear.Add(time.Duration(i) * time.Hour)})
	}
	require.NoError(t, l.Record(Record{TaskID: "a", State: policy.Running, Rows: Rows{Events: events}}))
	logged := func(since time.Time, most int) (iterations []int) {
		for _, event := range read(l.Log(since, most, task.EventRepair, task.EventReview)) {
			iterations = append(iterations, event.Iteration)
		}
		return iterations
	}
	assert.Equal(t, []int{1, 3, 4}, logged(newYear, 3))
	assert.Equal(t, []int{3, 4}, logged(events[3].TS, 9))
}

func TestAHeldTaskIsReleasedByItsPredecessors(t *testing.T) {
	l := ledgerWith(t, "a", "b")
	require.NoError(t, l.Add([]NewTask{taskNamed("held", "b", "a")}, newYear))
	now := newYear
	releasedAfter := func(id string, state policy.State) bool {
		now = now.Add(time.Minute)
		record := Record{TaskID: id, State: state, Now: now}
		if id == "held" {
			record.HeldStamp = new(read(l.Predecessors(id)).Stamp())
		}
		require.NoError(t, l.Record(record))
		return len(read(l.Released())) > 0
	}
	assert.Equal(t, "b", read(l.Predecessors("held"))[0].ID)
	assert.False(t, releasedAfter("held", policy.Queued))
	assert.False(t, releasedAfter("a", policy.Running))
	assert.True(t, releasedAfter("a", policy.Failed))
	assert.False(t, releasedAfter("held", policy.Deferred))
	assert.False(t, releasedAfter("b", policy.Complete), "a deferred task waits for all")
	assert.True(t, releasedAfter("a", policy.Complete))
	assert.False(t, releasedAfter("held", policy.Deferred), "a conflict does not reopen it for ever")
}

func TestAReaderLeavesNoLedgerBehind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.db")
	l := read(OpenExisting(path))
	defer l.Close()
	assert.Empty(t, read(l.Tasks(Filter{})))
	assert.False(t, l.OnDisk())
	assert.NoFileExists(t, path)
}

func TestAWatcherSeesEachWrite(t *testing.T) {
	l := ledgerWith(t)
	watcher := read(l.Watch(t.Context()))
	defer watcher.Close()
	assert.True(t, watcher.Changed())
	assert.False(t, watcher.Changed())
	require.NoError(t, l.SetPaused(true))
	assert.True(t, watcher.Changed())
}
