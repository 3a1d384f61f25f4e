package ledger

import "dogged/internal/policy"

// Predecessors are the tasks that one comes after, in order.
type Predecessors []Task

// Stamp changes whenever one of them ends or reopens.
func (p Predecessors) Stamp() int64 {
	var stamp int64
	for _, t := range p {
		if !t.Ended.IsZero() {
			stamp += t.Ended.UnixMilli()
		}
	}
	return stamp
}

// Predecessors returns the tasks that one comes after.
func (l *Ledger) Predecessors(id string) (Predecessors, error) {
	return all(l.readers, taskColumns, selectTasks+"JOIN predecessors ON after_id = id WHERE task_id = ? ORDER BY position", id)
}

// Released lists the tasks held by `after` that should look again: those that wait, when any
// predecessor has changed, and those that were deferred, when all are now complete.
func (l *Ledger) Released() ([]Task, error) {
	return all(l.readers, taskColumns, selectTasks+`INDEXED BY tasks_held WHERE held_stamp IS NOT NULL AND state IN (?, ?2) AND EXISTS (
		SELECT count(*) FROM predecessors JOIN tasks p ON p.id = after_id WHERE task_id = tasks.id
		HAVING sum(p.ended) != tasks.held_stamp AND (tasks.state != ?2 OR min(p.state = ?3)))`,
		policy.Queued, policy.Deferred, policy.Complete)
}
