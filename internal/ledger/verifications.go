package ledger

import (
	"time"

	"dogged/internal/task"
)

const selectVerifications = "SELECT data FROM verifications "

// Verifications lists, oldest first, those that are unfinished or have changed since a time.
func (l *Ledger) Verifications(since time.Time) ([]task.Verification, error) {
	return all(l.readers, fromJSON[task.Verification], selectVerifications+"WHERE ts >= ? OR status IN (?, ?) ORDER BY id",
		since.UnixMilli(), task.VerificationPending, task.VerificationDeferred)
}

// VerificationsOf lists, oldest first, those that a task has taken; for "", those that none has.
func (l *Ledger) VerificationsOf(taskID string) ([]task.Verification, error) {
	return verificationsOf(l.readers, taskID)
}

func verificationsOf(q querier, taskID string) ([]task.Verification, error) {
	return all(q, fromJSON[task.Verification], selectVerifications+"WHERE task_id = ? ORDER BY id", taskID)
}

// VerificationsOf is the Ledger's, within the change.
func (c *Change) VerificationsOf(taskID string) []task.Verification {
	verifications, err := verificationsOf(c.tx, taskID)
	c.tx.fail(err)
	return verifications
}

// PutVerification stores a verification, giving it an id if it has none.
func (c *Change) PutVerification(v *task.Verification) {
	if v.ID == 0 {
		var err error
		v.ID, err = one(c.tx, value[int64], "SELECT ifnull(max(id), 0) + 1 FROM verifications")
		c.tx.fail(err)
	}
	c.tx.exec("REPLACE INTO verifications VALUES (?, ?, ?, ?, ?)", v.ID, v.TS.UnixMilli(), v.Status, v.TaskID, asJSON(v))
}
