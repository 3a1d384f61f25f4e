package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/notify"
	"dogged/internal/policy"
	"dogged/internal/testkit/rig"
)

// asksToFinish is the lines of an agent whose task passes once its command is approved.
const asksToFinish = `on attempt && [ ! -e done ] && reply '{"status": "needs_approval", "approval": {"reason": "tell <!channel>", "command": "touch done"}}'`

const notifyToFile = `notify: {command: 'cat >>"$SCRATCH/told"'}`

// toldToCommand leaves out digests, which fall due by the clock.
func toldToCommand(r *rig.Rig) (told []notify.Notification) {
	for _, line := range r.Lines("told") {
		var n notify.Notification
		require.NoError(r.T, json.Unmarshal([]byte(line), &n))
		if n.Kind != notify.Daily {
			told = append(told, n)
		}
	}
	return told
}

func TestRunNotifiesBeforeItExits(t *testing.T) {
	r := newRig(t, rig.Fixes)
	r.Must("run", "Before", "--id=before", checkDone)
	r.Configure(rig.Fixes, notifyToFile)
	r.Must("run", "First", "--id=first", checkDone)
	require.Len(t, toldToCommand(r), 1, "the past is not replayed")
	r.Must("run", "Second", "--id=second", checkDone)

	told := toldToCommand(r)
	require.Len(t, told, 2)
	assert.Equal(t, []string{"first", "second"}, []string{told[0].TaskID, told[1].TaskID})
	assert.Equal(t, notify.TaskEnded, told[0].Kind)
	assert.Equal(t, policy.Complete, told[0].State)
	assert.Contains(t, told[0].Text, "`dogged merge first`")
}

func TestANotificationSaysHowToAnswer(t *testing.T) {
	r := newRig(t, asksToFinish, notifyToFile)
	r.Up()
	r.Must("add", "Publish", "--id=publish", checkDone)
	r.Until("word of the approval", func() bool { return len(toldToCommand(r)) == 1 })
	parked := toldToCommand(r)[0]
	assert.Equal(t, notify.TaskParked, parked.Kind)
	assert.Equal(t, "touch done", parked.Approval.Command)
	assert.Contains(t, parked.Text, "tell &lt;!channel&gt;")
	assert.Equal(t, r.Status().Host.Dashboard+"/tasks/publish", parked.URL)

	require.Equal(t, "dogged approve publish:1", parked.Next[1])
	require.Zero(t, r.Shell(parked.Next[1]).Code)
	r.Until("word of the end", func() bool { return len(toldToCommand(r)) == 2 })
	assert.Equal(t, policy.Complete, toldToCommand(r)[1].State)
}

func TestANotificationOutlivesACrashAndAFailingWebhook(t *testing.T) {
	var sound atomic.Bool
	var mu sync.Mutex
	var refused, taken []string
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var n notify.Notification
		assert.NoError(t, json.NewDecoder(request.Body).Decode(&n))
		mu.Lock()
		defer mu.Unlock()
		if sound.Load() {
			taken = append(taken, n.ID)
		} else {
			refused = append(refused, n.ID)
			http.Error(w, request.URL.Path, http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(hook.Close)
	holds := func(ids *[]string, id string) func() bool {
		return func() bool {
			mu.Lock()
			defer mu.Unlock()
			return slices.Contains(*ids, id)
		}
	}
	r := newRig(t, rig.Fixes, fmt.Sprintf(`notify: {command: 'cat >>"$SCRATCH/told"', webhook: %q}`, hook.URL+"/hunter2"))
	up := r.Up()
	r.Must("add", "Fix", "--id=fix", checkDone)
	r.Await("fix", policy.Complete)
	r.Until("the command to be told", func() bool { return len(toldToCommand(r)) == 1 })
	id := toldToCommand(r)[0].ID
	r.Until("the webhook to refuse", holds(&refused, id))
	r.Until("the failure to be logged", func() bool { return strings.Contains(r.Read(".dogged/dogged.log"), "503") })
	up.Crash()
	assert.NotContains(t, r.Read(".dogged/dogged.log")+up.Output().Stderr+up.Output().Stdout, "hunter2")

	sound.Store(true)
	r.Up()
	r.Until("the webhook to take it", holds(&taken, id))
}

func TestAHangingReceiverHoldsUpNoTask(t *testing.T) {
	r := newRig(t, rig.Fixes, `notify: {command: 'sleep 600'}`)
	assert.Contains(t, r.Must("run", "Fix", checkDone).Stderr, "could not notify the command: it did not finish in time")
}

func TestAnAgentThatStaysDownIsNotified(t *testing.T) {
	r := newRig(t, `echo ECONNREFUSED >&2; exit 1`, notifyToFile, "on_connection_error: wait", "cool_down: 1s", "max_cool_down: 1s")
	up := r.Up()
	r.Must("add", "Fix", checkDone)
	r.Until("the outage to go on", func() bool { return len(r.Calls()) >= 5 })
	up.Interrupt()
	told := toldToCommand(r)
	require.Len(t, told, 1)
	assert.Equal(t, notify.AgentDown, told[0].Kind)
	assert.Equal(t, "scripted", told[0].Agent.Agent)
	assert.Equal(t, policy.ConnectionError, told[0].Agent.Trigger)
}
