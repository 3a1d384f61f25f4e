package ledger

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"dogged/internal/task"
)

// event overwrites, because a workflow task that is run again after a crash may go another way.
func (t *tx) event(e task.Event) {
	t.exec(`INSERT INTO events (task_id, key, type, ts, data) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET type = excluded.type, ts = excluded.ts, data = excluded.data`,
		e.TaskID, e.Key, e.Type, e.TS.UnixMilli(), asJSON(e))
}

// Events returns a task's events in order, less the first skip.
func (l *Ledger) Events(id string, skip int) ([]task.Event, error) {
	return all(l.readers, fromJSON[task.Event], "SELECT data FROM events WHERE task_id = ? ORDER BY seq LIMIT -1 OFFSET ?", id, skip)
}

// Log returns, oldest first, the latest events of some types since a time.
func (l *Ledger) Log(since time.Time, most int, types ...task.EventType) ([]task.Event, error) {
	events := []task.Event{}
	for _, eventType := range types {
		latest, err := all(l.readers, fromJSON[task.Event],
			"SELECT data FROM events WHERE type = ? AND ts >= ? ORDER BY seq DESC LIMIT ?", eventType, since.UnixMilli(), most)
		if err != nil {
			return nil, err
		}
		slices.Reverse(latest)
		events = append(events, latest...)
	}
	slices.SortStableFunc(events, func(a, b task.Event) int { return a.TS.Compare(b.TS) })
	return events[max(0, len(events)-most):], nil
}

// PendingApprovals lists the approvals that wait, oldest first. A limit of 0 is no limit.
func (l *Ledger) PendingApprovals(limit int) ([]task.Approval, error) {
	if limit == 0 {
		limit = -1
	}
	return all(l.readers, fromJSON[task.Approval], "SELECT data FROM pending_approvals ORDER BY ts LIMIT ?", limit)
}

// PendingApproval returns the approval that waits under this id, or for the task with this id.
func (l *Ledger) PendingApproval(id string) (task.Approval, error) {
	approval, err := one(l.readers, fromJSON[task.Approval], "SELECT data FROM pending_approvals WHERE id = ?1 OR task_id = ?1", id)
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("a pending approval for %q was %w: `dogged status` lists those that wait", id, err)
	}
	return approval, err
}
