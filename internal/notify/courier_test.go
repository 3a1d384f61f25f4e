package notify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/workspace"
)

// fixture is a courier with a real ledger, a real webhook, and a clock that the test moves.
type fixture struct {
	*Courier
	t       *testing.T
	now     time.Time
	hookURL string

	mu sync.Mutex
	// status is the webhook's answer, by task id. It is 200 for any other.
	status map[string]int
	got    []Notification
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, now: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC), status: map[string]int{}}
	hook := httptest.NewServer(f)
	t.Cleanup(hook.Close)
	f.hookURL = hook.URL
	ws := &workspace.Workspace{Root: t.TempDir(), ID: "ws"}
	l, err := ledger.Open(filepath.Join(ws.Root, "ledger.db"))
	require.NoError(t, err)
	t.Cleanup(l.Close)
	f.Courier = &Courier{Receiver: Webhook, Workspace: ws, Ledger: l, Dashboard: "http://127.0.0.1:8234"}
	f.configure(f.hookURL)
	f.Config, err = config.NewSource(ws.Root)
	require.NoError(t, err)
	return f
}

func (f *fixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var n Notification
	assert.NoError(f.t, json.NewDecoder(r.Body).Decode(&n))
	assert.Equal(f.t, n.ID, r.Header.Get("Idempotency-Key"))
	f.mu.Lock()
	defer f.mu.Unlock()
	f.got = append(f.got, n)
	if status := f.status[n.TaskID]; status != 0 {
		w.WriteHeader(status)
	}
}

func (f *fixture) configure(webhook string) {
	f.now = f.now.Add(time.Second)
	path := filepath.Join(f.Workspace.Root, config.FileName)
	require.NoError(f.t, os.WriteFile(path, fmt.Appendf(nil, "notify: {webhook: %q}\n", webhook), 0o600))
	require.NoError(f.t, os.Chtimes(path, f.now, f.now))
}

func (f *fixture) reach(id string, state policy.State) {
	f.now = f.now.Add(time.Second)
	require.NoError(f.t, f.Ledger.Add([]ledger.NewTask{{Definition: ledger.Definition{Spec: task.Spec{ID: id, Goal: "The goal"}}}}, f.now))
	event := task.Event{Key: f.now.String(), TS: f.now, TaskID: id, Type: task.EventState, State: state, Message: string(state) + ": a: reason"}
	if state.Phase() == policy.Parked {
		event.Type, event.ApprovalID = task.EventApprovalRequested, id+":1"
	}
	require.NoError(f.t, f.Ledger.Record(ledger.Record{TaskID: id, Now: f.now, State: state, Rows: ledger.Rows{Events: []task.Event{event}}}))
}

// round lets time pass, and returns what the webhook then gets.
func (f *fixture) round(after time.Duration) ([]Notification, error) {
	f.now = f.now.Add(after)
	err := f.Round(f.t.Context(), f.now)
	f.mu.Lock()
	defer f.mu.Unlock()
	got := f.got
	f.got = nil
	return got, err
}

func (f *fixture) soundRound(after time.Duration) []Notification {
	f.t.Helper()
	got, err := f.round(after)
	require.NoError(f.t, err)
	return got
}

func taskIDs(told []Notification) (ids []string) {
	for _, n := range told {
		ids = append(ids, n.TaskID)
	}
	return ids
}

func TestEachRestIsToldOnceAsItHappened(t *testing.T) {
	f := newFixture(t)
	f.reach("a", policy.WaitingRateLimit)
	f.reach("a", policy.Failed)
	f.reach("a", policy.Complete)
	told := f.soundRound(0)
	require.Len(t, told, 2)
	assert.Equal(t, "["+filepath.Base(f.Workspace.Root)+"] a is failed: The goal\nIt could not go on, and its work is kept: a: reason\n"+
		"Next: `dogged logs a`, `dogged retry a`\nhttp://127.0.0.1:8234/tasks/a", told[0].Text)
	assert.Equal(t, policy.Complete, told[1].State)
	assert.NotEqual(t, told[0].ID, told[1].ID)
	assert.Empty(t, f.soundRound(time.Hour))
}

func TestAReceiverHearsOnlyOfWhatFollowsItsConfiguring(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"first", "again"} {
		f.configure("")
		f.reach("unheard", policy.Complete)
		assert.Empty(t, f.soundRound(0))
		f.configure(f.hookURL)
		f.reach(id, policy.Complete)
		assert.Equal(t, []string{id}, taskIDs(f.soundRound(0)))
	}
}

func TestNoReceiverMeansNoWorkInTheLedger(t *testing.T) {
	f := newFixture(t)
	f.configure("")
	f.soundRound(0)
	f.Ledger.Close()
	f.soundRound(time.Second)
}

func TestARefusedNotificationBacksOffAndIsGivenUp(t *testing.T) {
	f := newFixture(t)
	f.status["refused"] = http.StatusBadRequest
	f.reach("refused", policy.Complete)
	first, err := f.round(0)
	require.EqualError(t, err, "it answered 400 Bad Request; it will be tried again")

	for _, seconds := range []int{2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600} {
		early, _ := f.round(time.Duration(seconds)*time.Second - time.Millisecond)
		assert.Empty(t, early)
		again, _ := f.round(time.Millisecond)
		assert.Equal(t, first, again)
	}
	f.reach("later", policy.Complete)
	told, _ := f.round(time.Hour)
	assert.Equal(t, []string{"later", "refused"}, taskIDs(told))

	_, err = f.round(24 * time.Hour)
	assert.ErrorContains(t, err, "gave up on "+first[0].ID)
	told, _ = f.round(time.Hour)
	assert.Empty(t, told)
}

func TestAnOutageIsToldOnceItLasts(t *testing.T) {
	f := newFixture(t)
	run := func(outage *policy.Outage) {
		f.now = f.now.Add(time.Second)
		require.NoError(t, f.Ledger.EndRun(task.Run{Key: f.now.String(), Agent: "claude", Started: f.now, Ended: f.now, Outage: outage}, policy.CoolDown{}))
	}
	limitedFor := func(d time.Duration) { run(&policy.Outage{Trigger: policy.RateLimit, ResetAt: f.now.Add(d)}) }

	limitedFor(time.Minute)
	assert.Empty(t, f.soundRound(time.Hour), "a short one is no news")
	for range 2 {
		run(nil)
		limitedFor(time.Hour)
		assert.Empty(t, f.soundRound(9*time.Minute))
		told := f.soundRound(time.Minute)
		require.Len(t, told, 1)
		assert.Contains(t, told[0].Text, "The agent claude has been down since Mar 1 10:")
		assert.Empty(t, f.soundRound(time.Minute))
	}
}

func TestALanesTaskIsToldOnlyIfItNeedsAnAnswer(t *testing.T) {
	f := newFixture(t)
	pilot := ledger.Definition{Spec: task.Spec{ID: "pilot"}, Job: task.Job{Lane: policy.LanePilot}}
	require.NoError(t, f.Ledger.Add([]ledger.NewTask{{Definition: pilot}}, f.now))
	f.reach("pilot", policy.DeferredBrowserWrite)
	f.reach("pilot", policy.Complete)
	told := f.soundRound(0)
	require.Len(t, told, 1)
	assert.Equal(t, TaskParked, told[0].Kind)
}

func TestADigestComesEachMorning(t *testing.T) {
	f := newFixture(t)
	f.soundRound(0)
	f.reach("a", policy.Complete)
	assert.Equal(t, []string{"a"}, taskIDs(f.soundRound(22*time.Hour)), "it is 07:00")

	told := f.soundRound(time.Hour)
	require.Len(t, told, 1)
	assert.Equal(t, Daily, told[0].Kind)
	assert.Contains(t, told[0].Text, "Tasks since Mar 1 09:00 UTC: 1 complete.\nApprovals waiting: 0.")
	assert.Empty(t, f.soundRound(time.Hour))

	told = f.soundRound(7 * 24 * time.Hour)
	require.Len(t, told, 1, "one for all the days that were missed")
	assert.Contains(t, told[0].Text, "Tasks since Mar 2 08:00 UTC: none.")
	assert.Equal(t, []string{"dogged digest --since 169h"}, told[0].Next)
}
