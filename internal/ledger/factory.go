package ledger

import (
	"errors"
	"time"

	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
)

// Factory is what the lanes keep between sweeps, but for the portfolio.
type Factory struct {
	policy.Board
	// Learnings are carried by later prompts.
	Learnings []string `json:"learnings,omitempty"`
	// Cadence is the latest prompt self-review's proposal for the schedule, if it had one.
	Cadence string `json:"cadence,omitempty"`

	// Reviewed and Learned are the last lessons that lanes 2 and 7 have seen, and Digested the last
	// news that lane 10 has.
	Reviewed int64 `json:"reviewed,omitempty"`
	Learned  int64 `json:"learned,omitempty"`
	Digested int64 `json:"digested,omitempty"`
	// LastDone is when each lane last stored a result.
	LastDone map[policy.Lane]time.Time `json:"last_done,omitempty"`
}

// Factory returns the factory's state.
func (l *Ledger) Factory() (Factory, error) { return readFactory(l.readers) }

func readFactory(q querier) (Factory, error) {
	return oneOrZero(q, fromJSON[Factory], "SELECT data FROM factory")
}

// Portfolio returns every candidate, in order.
func (l *Ledger) Portfolio() (portfolio.Portfolio, error) { return readPortfolio(l.readers, "") }

// Contenders returns the portfolio without its rejected candidates, of which there may be many.
func (l *Ledger) Contenders() (portfolio.Portfolio, error) {
	return readPortfolio(l.readers, portfolio.Rejected)
}

func readPortfolio(q querier, without portfolio.Status) (portfolio.Portfolio, error) {
	return all(q, fromJSON[*portfolio.Candidate], "SELECT data FROM candidates WHERE status != ? ORDER BY position", without)
}

// Change is the factory within one transaction. What is changed in it is stored.
type Change struct {
	Factory
	Portfolio portfolio.Portfolio
	tx        *tx
}

// ChangeFactory makes a change, and returns its note. If one with this key has been made, it only
// returns that one's note. An empty key is never the same as another.
func (l *Ledger) ChangeFactory(key string, change func(*Change) (note string, err error)) (note string, err error) {
	var refused error
	err = l.write(l.durable, func(t *tx) {
		var made bool
		note, made, err = factoryChange(t, key)
		t.fail(err)
		c := t.openFactory()
		if made || t.err != nil {
			return
		}
		note, refused = change(c)
		t.fail(refused)
		t.saveFactory(c)
		if key != "" {
			t.exec("INSERT INTO factory_changes VALUES (?, ?)", key, note)
		}
	})
	if refused != nil {
		return "", refused
	}
	return note, err
}

// FactoryChange returns the note of the change with this key, if it has been made.
func (l *Ledger) FactoryChange(key string) (note string, made bool, err error) {
	return factoryChange(l.readers, key)
}

func factoryChange(q querier, key string) (note string, made bool, err error) {
	note, err = one(q, value[string], "SELECT note FROM factory_changes WHERE key = ?", key)
	if errors.Is(err, ErrNotFound) {
		return "", false, nil
	}
	return note, err == nil, err
}

func (t *tx) openFactory() *Change {
	factory, err := readFactory(t)
	t.fail(err)
	candidates, err := readPortfolio(t, "")
	t.fail(err)
	if factory.LastDone == nil {
		factory.LastDone = map[policy.Lane]time.Time{}
	}
	return &Change{Factory: factory, Portfolio: candidates, tx: t}
}

func (t *tx) saveFactory(c *Change) {
	t.exec("REPLACE INTO factory VALUES (1, ?)", asJSON(c.Factory))
	t.exec("DELETE FROM candidates WHERE position >= ?", len(c.Portfolio))
	for position, candidate := range c.Portfolio {
		t.exec(`INSERT INTO candidates VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET status = excluded.status, data = excluded.data WHERE data != excluded.data`,
			position, candidate.Status, asJSON(candidate))
	}
}

// AddTask adds a lane's task.
func (c *Change) AddTask(n NewTask, now time.Time) { c.tx.add(n, now) }

// Redefine stores a pilot's definition anew, once it has a design.
func (l *Ledger) Redefine(d Definition) error {
	return l.write(l.durable, func(t *tx) {
		t.exec("UPDATE task_specs SET data = ?, job = ? WHERE task_id = ?", asJSON(d.Spec), asJSON(d.Job), d.Spec.ID)
	})
}

// LaneUsage returns what the pilot and the other lanes have used, from the start of a time's UTC day.
func (l *Ledger) LaneUsage(since time.Time) (pilot, others policy.Usage, err error) {
	err = l.readers.QueryRow(`SELECT total(runs) FILTER (WHERE lane = ?1), total(cost_usd) FILTER (WHERE lane = ?1),
		total(runs) FILTER (WHERE lane != ?1), total(cost_usd) FILTER (WHERE lane != ?1) FROM lane_spend WHERE day >= ?2`,
		policy.LanePilot, policy.Day(since).UnixMilli()).Scan(&pilot.Runs, &pilot.CostUSD, &others.Runs, &others.CostUSD)
	return pilot, others, err
}

// chargeLane counts a task's use against the factory's caps, if it works for a lane.
func (t *tx) chargeLane(taskID string, used policy.Usage, now time.Time) {
	t.exec(`INSERT INTO lane_spend SELECT ?, lane, ?, ? FROM tasks WHERE id = ? AND lane != 0
		ON CONFLICT DO UPDATE SET runs = runs + excluded.runs, cost_usd = cost_usd + excluded.cost_usd`,
		policy.Day(now).UnixMilli(), used.Runs, used.CostUSD, taskID)
}

// handOverLessons leaves what an ended task has learned, if anything, for lanes 2 and 7.
func (t *tx) handOverLessons(r Record) {
	t.exec(`INSERT INTO lessons (task_id, state, learnings)
		SELECT ?1, ?2, json_group_array(learning) FROM (
			SELECT ?3 AS learning, 1 << 30 AS turn UNION ALL
			SELECT data ->> 'learning', max(iteration) FROM attempts WHERE task_id = ?1 AND data ->> 'learning' != ?3 GROUP BY 1
			ORDER BY turn DESC LIMIT 6)
		WHERE learning != '' HAVING count(*) > 0 ON CONFLICT DO NOTHING`, r.TaskID, r.State, r.Report.Learning)
}

// Lessons returns, oldest first, up to most of the lessons after the one with this Seq.
func (l *Ledger) Lessons(after int64, most int) ([]task.Lesson, error) {
	return all(l.readers, func(s *task.Lesson) []any {
		return []any{&s.Seq, &s.TaskID, &s.Title, &s.State, jsonColumn[[]string]{&s.Learnings}}
	}, `SELECT l.seq, l.task_id, t.title, l.state, l.learnings FROM lessons l JOIN tasks t ON t.id = l.task_id
		WHERE l.seq > ? ORDER BY l.seq LIMIT ?`, after, most)
}

// CountLessons counts the tasks that have lessons after the one with this Seq.
func (l *Ledger) CountLessons(after int64) (int, error) {
	return one(l.readers, value[int], "SELECT count(DISTINCT task_id) FROM lessons WHERE seq > ?", after)
}
