package ledger

import (
	"encoding/json"
	"time"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// Record is a task as its workflow now sees it, with the rows that are new since the last record.
type Record struct {
	TaskID     string
	RunID      string
	Now        time.Time
	State      policy.State
	Reason     string
	Profile    policy.Profile
	Iterations int
	Budget     int
	ApproachID string
	Commit     string
	// HeldStamp is Predecessors.Stamp while the task is held by `after`.
	HeldStamp *int64
	Pending   *task.Approval
	Report    Report
	// Progress is what a retry resumes from.
	Progress json.RawMessage

	Rows
}

// Rows are the records that a task adds as it goes.
type Rows struct {
	Events       []task.Event
	Attempts     []task.Attempt
	Failures     []task.Failure
	Reservations []task.Reservation
}

// Empty reports whether there are no rows.
func (r Rows) Empty() bool {
	return len(r.Events)+len(r.Attempts)+len(r.Failures)+len(r.Reservations) == 0
}

// Record writes a record in one transaction.
func (l *Ledger) Record(r Record) error { return l.RecordWith(r, nil) }

// RecordWith is Record. If the record ends a lane's task, laneEnded is part of the same transaction.
func (l *Ledger) RecordWith(r Record, laneEnded func(*Change, task.Job)) error {
	return l.write(l.durable, func(t *tx) {
		var job task.Job
		ends := r.State.Phase() == policy.Ended
		if ends {
			job, ends = t.jobIfOpen(r.TaskID)
		}
		t.setState(r.TaskID, r.State, r.Reason, r.Now)
		t.exec(`UPDATE tasks SET run_id = ?, profile = ?, iterations = ?, budget = ?, approach_id = ?, commit_id = ?, held_stamp = ? WHERE id = ?`,
			r.RunID, r.Profile, r.Iterations, r.Budget, r.ApproachID, r.Commit, r.HeldStamp, r.TaskID)
		t.exec("REPLACE INTO task_progress VALUES (?, ?, ?, ?)", r.TaskID, r.Report.Summary, r.Report.Learning, string(r.Progress))
		if p := r.Pending; p != nil {
			t.exec("REPLACE INTO pending_approvals VALUES (?, ?, ?, ?)", r.TaskID, p.ID, p.TS.UnixMilli(), asJSON(p))
		}
		t.rows(r.Rows)
		if ends && !job.Lane.Routine() {
			t.handOverLessons(r)
		}
		if ends && job.Lane != 0 && laneEnded != nil {
			change := t.openFactory()
			laneEnded(change, job)
			t.saveFactory(change)
		}
	})
}

func (t *tx) jobIfOpen(id string) (job task.Job, open bool) {
	jobs, err := all(t, fromJSON[task.Job], "SELECT job FROM task_specs JOIN tasks ON id = task_id WHERE id = ? AND phase != 'ended'", id)
	if t.fail(err); len(jobs) == 0 {
		return job, false
	}
	return jobs[0], true
}

// setState also lets go of all that the new state may not hold.
func (t *tx) setState(id string, state policy.State, reason string, now time.Time) {
	var ended int64
	if state.Phase() == policy.Ended {
		ended = now.UnixMilli()
		t.exec("DELETE FROM waiters WHERE task_id = ?", id)
		t.exec("UPDATE runs SET open = FALSE WHERE task_id = ? AND open", id)
	}
	if state != policy.Running {
		t.exec("DELETE FROM locks WHERE task_id = ?", id)
	}
	t.exec("DELETE FROM pending_approvals WHERE task_id = ?", id)
	t.exec(`UPDATE tasks SET state = ?, phase = ?, reason = ?, updated = ?, ended = ?5, stale_files = stale_files + (?5 != 0 OR ended != 0)
		WHERE id = ?`, state, state.Phase(), reason, now.UnixMilli(), ended, id)
}

func (t *tx) rows(rows Rows) {
	for _, e := range rows.Events {
		t.event(e)
	}
	for _, a := range rows.Attempts {
		t.exec("INSERT INTO attempts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data", a.TaskID, a.Iteration, asJSON(a))
	}
	for _, f := range rows.Failures {
		t.failure(f)
	}
	for _, r := range rows.Reservations {
		t.exec("INSERT INTO repair_attempts VALUES (?, ?, ?, 'reserved') ON CONFLICT DO NOTHING", r.TaskID, r.Iteration, r.TS.UnixMilli())
		if r.Settlement != "" {
			t.exec("UPDATE repair_attempts SET status = ? WHERE parent_task_id = ? AND iteration = ? AND status = 'reserved'",
				r.Settlement, r.TaskID, r.Iteration)
		}
	}
}

// Attempts returns a task's attempt log.
func (l *Ledger) Attempts(id string) ([]task.Attempt, error) {
	return all(l.readers, fromJSON[task.Attempt], "SELECT data FROM attempts WHERE task_id = ? ORDER BY iteration", id)
}

// OpenAttempts returns, as JSON, the rows of all tasks that have not ended.
func (l *Ledger) OpenAttempts() ([]json.RawMessage, error) {
	return all(l.readers, asIs, `SELECT a.data FROM tasks t CROSS JOIN attempts a ON a.task_id = t.id
		WHERE t.phase IN ('working', 'parked') ORDER BY a.rowid`)
}

// Reservations returns the iterations that a task's repairs have claimed.
func (l *Ledger) Reservations(id string) ([]task.Reservation, error) {
	return all(l.readers, func(r *task.Reservation) []any {
		return []any{&r.TaskID, &r.Iteration, timeColumn{&r.TS}, &r.Settlement}
	},
		`SELECT parent_task_id, iteration, reserved, iif(status = 'reserved', '', status) FROM repair_attempts
		WHERE parent_task_id = ? ORDER BY iteration`, id)
}
