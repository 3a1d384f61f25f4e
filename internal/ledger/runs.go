package ledger

import (
	"encoding/json"
	"time"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// Admitted is an agent run that has been let in.
type Admitted struct {
	Run task.Run
	// Lock is the task's lock, which it holds from now on for as long as it is running.
	Lock string
	// Switch is set if the agent stands in for another.
	Switch *task.Event
}

// BeginRun records that a run starts, and so that its task is running.
func (l *Ledger) BeginRun(a Admitted) error {
	run := a.Run
	return l.write(l.quick, func(t *tx) {
		t.exec("UPDATE runs SET open = (key = ?2 AND data ->> 'ended' IS NULL) WHERE task_id = ?1 AND (open OR key = ?2)", run.TaskID, run.Key)
		if t.exec("INSERT INTO runs (task_id, key, open, data) VALUES (?, ?, TRUE, ?) ON CONFLICT DO NOTHING", run.TaskID, run.Key, asJSON(run)) {
			t.chargeLane(run.TaskID, policy.Usage{Runs: 1}, run.Started)
		}
		t.exec("DELETE FROM waiters WHERE task_id = ?", run.TaskID)
		t.exec("UPDATE tasks SET state = ?, reason = '', updated = ? WHERE id = ? AND state IN (?, ?)",
			policy.Running, run.Started.UnixMilli(), run.TaskID, policy.Queued, policy.WaitingRateLimit)
		if a.Lock != "" {
			t.exec("INSERT INTO locks SELECT ?, id FROM tasks WHERE id = ? AND phase != 'ended' ON CONFLICT DO NOTHING", a.Lock, run.TaskID)
		}
		if e := a.Switch; e != nil {
			t.exec("INSERT INTO events (task_id, key, type, ts, data) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
				e.TaskID, e.Key, e.Type, e.TS.UnixMilli(), asJSON(e))
		}
	})
}

// EndRun records, once, what a run cost and what it showed of its agent's health.
func (l *Ledger) EndRun(run task.Run, coolDown policy.CoolDown) error {
	return l.write(l.quick, func(t *tx) {
		if !t.exec(`INSERT INTO runs (task_id, key, open, data) VALUES (?, ?, FALSE, ?)
			ON CONFLICT DO UPDATE SET open = FALSE, data = excluded.data WHERE data ->> 'ended' IS NULL`, run.TaskID, run.Key, asJSON(run)) {
			return
		}
		if run.CostUSD > 0 {
			t.exec("UPDATE tasks SET cost_usd = cost_usd + ? WHERE id = ?", run.CostUSD, run.TaskID)
			t.chargeLane(run.TaskID, policy.Usage{CostUSD: run.CostUSD}, run.Ended)
		}
		t.exec(`INSERT INTO spend VALUES (?, ?, 1, ?, ?, ?) ON CONFLICT DO UPDATE SET runs = runs + 1, cost_usd = cost_usd + excluded.cost_usd,
			input_tokens = input_tokens + excluded.input_tokens, output_tokens = output_tokens + excluded.output_tokens`,
			policy.Day(run.Ended).UnixMilli(), run.Agent, run.InputTokens, run.OutputTokens, run.CostUSD)

		health, err := agentHealth(t, run.Agent)
		t.fail(err)
		switch {
		case run.Outage != nil:
			t.exec("REPLACE INTO agent_health VALUES (?, ?)", run.Agent, asJSON(health.After(*run.Outage, run.Started, run.Ended, coolDown)))
		// A run that began before the outage was seen says nothing of whether it is over.
		case health.Strikes > 0 && run.Started.After(health.Seen):
			t.exec("DELETE FROM agent_health WHERE agent = ?", run.Agent)
		}
	})
}

// Runs returns a task's agent runs in order.
func (l *Ledger) Runs(id string) ([]task.Run, error) {
	return all(l.readers, fromJSON[task.Run], "SELECT data FROM runs WHERE task_id = ? ORDER BY seq", id)
}

// HasRun reports whether a task's run with this key has begun.
func (l *Ledger) HasRun(id, key string) (bool, error) {
	return one(l.readers, value[bool], "SELECT EXISTS (SELECT 1 FROM runs WHERE task_id = ? AND key = ?)", id, key)
}

// OpenRuns returns the runs that have begun and not ended.
func (l *Ledger) OpenRuns() ([]task.Run, error) {
	return all(l.readers, fromJSON[task.Run], "SELECT data FROM runs WHERE open")
}

// Health returns what is known of an agent's availability.
func (l *Ledger) Health(agent string) (policy.Health, error) { return agentHealth(l.readers, agent) }

func agentHealth(q querier, agent string) (policy.Health, error) {
	return oneOrZero(q, fromJSON[policy.Health], "SELECT data FROM agent_health WHERE agent = ?", agent)
}

// Spend is what one agent has used.
type Spend struct {
	Agent        string  `json:"agent"`
	Runs         int     `json:"runs"`
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
}

// SpendSince sums each agent's spend from the start of a time's UTC day.
func (l *Ledger) SpendSince(since time.Time) ([]Spend, error) {
	return all(l.readers, func(s *Spend) []any { return []any{&s.Agent, &s.Runs, &s.InputTokens, &s.OutputTokens, &s.CostUSD} },
		"SELECT agent, sum(runs), sum(input_tokens), sum(output_tokens), sum(cost_usd) FROM spend WHERE day >= ? GROUP BY agent",
		policy.Day(since).UnixMilli())
}

// LockHolder returns the task that holds a lock, or "".
func (l *Ledger) LockHolder(lock string) (string, error) {
	return oneOrZero(l.readers, value[string], "SELECT task_id FROM locks WHERE name = ?", lock)
}

// Waiters returns the refused requests of the tasks that wait to be woken.
func (l *Ledger) Waiters() ([]json.RawMessage, error) {
	return all(l.readers, asIs, "SELECT data FROM waiters")
}

// AddWaiter stores a task's refused request.
func (l *Ledger) AddWaiter(id string, request json.RawMessage) error {
	return l.write(l.quick, func(t *tx) { t.exec("REPLACE INTO waiters VALUES (?, ?)", id, string(request)) })
}
