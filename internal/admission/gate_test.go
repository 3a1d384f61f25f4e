package admission

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
)

const twoAgents = `
agents:
  main:  {kind: command, command: [sh], family: one}
  spare: {kind: command, command: [sh], family: two, max_concurrency: 1}
roles: {executor: {agent: main, fallback: spare}}
max_cost_usd_per_day: 5
cool_down: 20m
`

// porch is a Gate on a real ledger and config.
type porch struct {
	*testing.T
	gate *Gate
	// added is the age of the last task.
	added time.Time
}

func newPorch(t *testing.T) *porch {
	root := t.TempDir()
	gittest.Write(t, root, gittest.Files{config.FileName: twoAgents})
	source, err := config.NewSource(root)
	require.NoError(t, err)
	books, err := ledger.Open(filepath.Join(root, "ledger.db"))
	require.NoError(t, err)
	t.Cleanup(books.Close)
	gate, err := Open(Options{
		Ledger: books, Config: source, Freed: func() {},
		Serves: func(string) bool { return true }, Outlived: func(task.Run) bool { return true },
	})
	require.NoError(t, err)
	return &porch{T: t, gate: gate, added: time.Now()}
}

func (p *porch) restart() {
	gate, err := Open(p.gate.Options)
	require.NoError(p, err)
	p.gate = gate
}

// apply adds the task if it is new, and asks leave for its executor.
func (p *porch) apply(r Request) Grant {
	p.added = p.added.Add(time.Second)
	require.NoError(p, p.gate.Ledger.Add([]ledger.NewTask{{Definition: ledger.Definition{Spec: task.Spec{ID: r.TaskID}}}}, p.added))
	r.Key, r.Host, r.Slots, r.Role = "call", "home", 3, policy.Executor
	grant, err := p.gate.Admit(p.Context(), r)
	require.NoError(p, err)
	return grant
}

func (p *porch) finish(run task.Run) task.Run {
	run.Key, run.Host, run.Started, run.Ended = RunKey("call", run.Agent), "home", time.Now(), time.Now()
	require.NoError(p, p.gate.EndRun(p.Context(), run))
	require.NoError(p, p.gate.Release(p.Context(), run.TaskID, "home"))
	return run
}

func (p *porch) woken() (ids []string) {
	require.NoError(p, p.gate.Wake(func(id string) error {
		ids = append(ids, id)
		return nil
	}))
	return ids
}

func TestWaitersWakeStartedFirstThenByPriorityThenByAge(t *testing.T) {
	p := newPorch(t)
	require.NoError(t, p.gate.Ledger.SetPaused(true))
	for _, r := range []Request{
		{TaskID: "low", Rank: policy.Low.Rank()}, {TaskID: "older", Rank: policy.Normal.Rank()}, {TaskID: "newer", Rank: policy.Normal.Rank()},
		{TaskID: "high", Rank: policy.High.Rank()}, {TaskID: "started", Rank: policy.Low.Rank(), Started: true},
	} {
		assert.Equal(t, policy.Queued, p.apply(r).Refusal.State)
	}
	assert.Empty(t, p.woken())

	p.restart()
	require.NoError(t, p.gate.Ledger.SetPaused(false))
	assert.Error(t, p.gate.Wake(func(string) error { return errors.New("Temporal is away") }))
	assert.Equal(t, []string{"started", "high", "older", "newer", "low"}, p.woken())
	assert.Empty(t, p.woken(), "each is woken once")
}

func TestALockIsHeldBetweenRunsAndWakesOneTask(t *testing.T) {
	p := newPorch(t)
	assert.Equal(t, "main", p.apply(Request{TaskID: "a", Lock: "db"}).Agent)
	p.finish(task.Run{TaskID: "a", Agent: "main"})
	for _, id := range []string{"b", "c"} {
		assert.Equal(t, "task a holds its lock", p.apply(Request{TaskID: id, Lock: "db"}).Refusal.Reason)
	}
	assert.Equal(t, "main", p.apply(Request{TaskID: "d", Lock: "port"}).Agent)
	assert.Empty(t, p.woken())

	require.NoError(t, p.gate.Ledger.Record(ledger.Record{TaskID: "a", State: policy.BlockedApproval}))
	assert.Equal(t, []string{"b"}, p.woken())
}

func TestARunThatOutlivedTheHostStillCounts(t *testing.T) {
	p := newPorch(t)
	onSpare := task.Routing{ExecutorBy: "spare"}
	p.apply(Request{TaskID: "a", Routing: onSpare})
	p.restart()
	assert.Equal(t, "spare is busy with other tasks", p.apply(Request{TaskID: "b", Routing: onSpare}).Refusal.Reason)
	p.apply(Request{TaskID: "c"})
	p.apply(Request{TaskID: "d"})
	assert.Equal(t, "every slot is in use", p.apply(Request{TaskID: "e"}).Refusal.Reason)

	require.NoError(t, p.gate.Ledger.SetPaused(true))
	assert.Equal(t, "spare", p.apply(Request{TaskID: "a", Routing: onSpare, Resume: "spare"}).Agent, "it is taken up whatever the limits")
}

func TestAnAgentThatIsDownIsPassedOverByEveryTask(t *testing.T) {
	p := newPorch(t)
	assert.Equal(t, policy.RateLimit.Options(), p.apply(Request{TaskID: "a"}).FallbackReady)
	failed := p.finish(task.Run{TaskID: "a", Agent: "main", Outage: &policy.Outage{Trigger: policy.ConnectionError, Cause: "refused"}})

	for _, r := range []Request{{TaskID: "a", Started: true, Failed: []task.Run{failed}}, {TaskID: "b"}} {
		for range 2 {
			assert.Equal(t, "spare", p.apply(r).Agent)
			p.finish(task.Run{TaskID: r.TaskID, Agent: "spare"})
		}
		events, err := p.gate.Ledger.Events(r.TaskID, 1)
		require.NoError(t, err)
		require.Len(t, events, 1)
		assert.Equal(t, "executor switched from main to spare (connection_error): refused", events[0].Message)
	}
}

func TestASpentDayHoldsWorkBackUntilMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPorch(t)
		p.apply(Request{TaskID: "a"})
		p.finish(task.Run{TaskID: "a", Agent: "main", CostUSD: 5})
		midnight := policy.NextDay(time.Now())
		assert.Equal(t, &policy.Refusal{State: policy.WaitingRateLimit, Reason: "today's $5.00 is spent", Until: midnight}, p.apply(Request{TaskID: "b"}).Refusal)

		time.Sleep(time.Until(midnight) - time.Second)
		assert.Empty(t, p.woken())
		time.Sleep(time.Second)
		assert.Equal(t, []string{"b"}, p.woken())
	})
}

func TestTwentyTasksBehindADeadAgentWaitOutItsCoolDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPorch(t)
		alone := task.Routing{ExecutorBy: "spare"}
		p.apply(Request{TaskID: "first", Routing: alone})
		p.finish(task.Run{TaskID: "first", Agent: "spare", Outage: &policy.Outage{Trigger: policy.ConnectionError}})
		for i := range 20 {
			assert.Equal(t, policy.Queued, p.apply(Request{TaskID: fmt.Sprint(i), Routing: alone}).Refusal.State)
		}
		time.Sleep(20*time.Minute - time.Second)
		assert.Empty(t, p.woken())
		time.Sleep(time.Second)
		assert.Equal(t, []string{"0"}, p.woken(), "the agent takes one at a time")
		time.Sleep(patience + time.Second)
		assert.Equal(t, []string{"1"}, p.woken(), "one that does not come back holds up no other")
	})
}

func TestIndependence(t *testing.T) {
	p := newPorch(t)
	assert.Equal(t, "main", p.apply(Request{TaskID: "a", Writers: []string{"one", "two"}}).Agent)
	assert.Equal(t, "spare", p.apply(Request{TaskID: "a", Writers: []string{"one"}}).Agent)
	assert.Equal(t, policy.BlockedIndependence, p.apply(Request{TaskID: "a", Writers: []string{"one", "two"}, Independent: true}).Refusal.State)
	assert.Empty(t, p.woken())

	root := t.TempDir()
	gittest.Write(t, root, gittest.Files{config.FileName: "agents: {third: {kind: command, command: [sh], family: three}}"})
	source, err := config.NewSource(root)
	require.NoError(t, err)
	p.gate.Config = source
	assert.Equal(t, []string{"a"}, p.woken(), "once another family is configured")
}
