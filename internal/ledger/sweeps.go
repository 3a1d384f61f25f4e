package ledger

import (
	"slices"
	"time"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// Sweep is one run of the dispatcher.
type Sweep struct {
	Number  int64     `json:"number"`
	Started time.Time `json:"started"`
	// Ended is zero while it runs.
	Ended time.Time `json:"ended,omitzero"`
}

const selectSweeps = "SELECT seq, started, ended FROM sweeps "

func sweepColumns(s *Sweep) []any {
	return []any{&s.Number, timeColumn{&s.Started}, timeColumn{&s.Ended}}
}

// LastSweep returns the latest sweep, or the zero Sweep.
func (l *Ledger) LastSweep() (Sweep, error) {
	return oneOrZero(l.readers, sweepColumns, selectSweeps+"ORDER BY seq DESC LIMIT 1")
}

// EndedSweepAfter returns the first sweep after the one with this number that has ended, or the
// zero Sweep.
func (l *Ledger) EndedSweepAfter(number int64) (Sweep, error) {
	return oneOrZero(l.readers, sweepColumns, selectSweeps+"WHERE seq > ? AND ended != 0 ORDER BY seq LIMIT 1", number)
}

// BeginSweep numbers the sweep of a workflow run. It logs each task whose browser write an earlier
// sweep left waiting, and that has moved on since.
func (l *Ledger) BeginSweep(runID string, now time.Time) (sweep Sweep, err error) {
	err = l.write(l.durable, func(t *tx) {
		t.exec("INSERT INTO sweeps (run_id, started) VALUES (?, ?) ON CONFLICT DO NOTHING", runID, now.UnixMilli())
		sweep, err = one(t, sweepColumns, selectSweeps+"WHERE run_id = ?", runID)
		t.fail(err)
		t.exec(logCycles+`id IN (SELECT task_id FROM cycles WHERE verdict = ?3)
			AND state != (SELECT verdict FROM cycles WHERE task_id = tasks.id ORDER BY sweep DESC LIMIT 1) ON CONFLICT DO NOTHING`,
			sweep.Number, now.UnixMilli(), policy.DeferredBrowserWrite)
	})
	return sweep, err
}

const logCycles = "INSERT INTO cycles (sweep, ts, lane, task_id, verdict, reason) SELECT ?1, ?2, lane, id, state, reason FROM tasks WHERE "

// LogCycle logs a lane's task as it is now.
func (l *Ledger) LogCycle(sweep int64, taskID string, now time.Time) error {
	return l.write(l.durable, func(t *tx) { t.exec(logCycles+"id = ?3 ON CONFLICT DO NOTHING", sweep, now.UnixMilli(), taskID) })
}

// EndSweep notes that a sweep is over.
func (l *Ledger) EndSweep(sweep int64, now time.Time) error {
	return l.write(l.durable, func(t *tx) { t.exec("UPDATE sweeps SET ended = ? WHERE seq = ? AND ended = 0", now.UnixMilli(), sweep) })
}

// Cycles returns, oldest first, the latest rows of the fallback log from the sweeps after this one.
func (l *Ledger) Cycles(afterSweep int64, most int) ([]task.Cycle, error) {
	cycles, err := all(l.readers, func(c *task.Cycle) []any {
		return []any{timeColumn{&c.TS}, &c.Lane, &c.TaskID, &c.Verdict, &c.Reason, &c.Sweep}
	}, "SELECT * FROM (SELECT ts, lane, task_id, verdict, reason, sweep FROM cycles ORDER BY seq DESC LIMIT ?) WHERE sweep > ?", most, afterSweep)
	slices.Reverse(cycles)
	return cycles, err
}

// UsersBusy reports whether a user's task is running, ready to run, or waiting out a rate limit.
func (l *Ledger) UsersBusy() (bool, error) {
	return one(l.readers, value[bool], `SELECT EXISTS (SELECT 1 FROM tasks t WHERE lane = 0 AND phase = 'working' AND state != ?1 AND (state != ?2
		OR NOT EXISTS (SELECT 1 FROM predecessors p JOIN tasks b ON b.id = p.after_id WHERE p.task_id = t.id AND b.state != ?3)))`,
		policy.RetryPlanned, policy.Queued, policy.Complete)
}

// UsersLastRested returns when a user's task last ended or parked.
func (l *Ledger) UsersLastRested() (time.Time, error) {
	return one(l.readers, func(t *time.Time) []any { return []any{timeColumn{t}} }, `SELECT max(
		ifnull((SELECT max(updated) FROM tasks WHERE lane = 0 AND phase = 'ended'), 0),
		ifnull((SELECT max(updated) FROM tasks WHERE lane = 0 AND phase = 'parked'), 0))`)
}

// OpenLaneTasks lists the lanes' tasks that have not ended.
func (l *Ledger) OpenLaneTasks() ([]Task, error) {
	return all(l.readers, taskColumns, selectTasks+"WHERE lane IN (SELECT value FROM json_each(?)) AND phase IN ('working', 'parked')",
		asJSON(append(policy.Lanes(), policy.LaneRefill)))
}

// RoutineTasks lists, newest first, the latest of the tasks that a Filter leaves out by default.
func (l *Ledger) RoutineTasks(most int) ([]Task, error) {
	return all(l.readers, taskColumns, selectTasks+"WHERE "+isRoutine+" ORDER BY seq DESC LIMIT ?", most)
}

// LastLaneTask returns a lane's latest task, or the zero Task.
func (l *Ledger) LastLaneTask(lane policy.Lane) (Task, error) {
	return oneOrZero(l.readers, taskColumns, selectTasks+"WHERE seq = (SELECT max(seq) FROM tasks WHERE lane = ?)", lane)
}

// News returns a number that grows with all that happens, but for Cleanup and the digest itself.
func (l *Ledger) News() (int64, error) {
	return oneOrZero(l.readers, value[int64], `SELECT e.seq FROM events e CROSS JOIN tasks t ON t.id = e.task_id
		WHERE t.lane NOT IN (?, ?) ORDER BY e.seq DESC LIMIT 1`, policy.LaneCleanup, policy.LaneDigest)
}
