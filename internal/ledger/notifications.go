package ledger

import (
	"encoding/json"
	"time"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// Cursor is how far a receiver's notifications have been queued.
type Cursor struct {
	Receiver string
	// EventSeq is the last event that has been looked at.
	EventSeq int64
	// Digested is where the next digest begins.
	Digested time.Time
}

// Cursor returns a receiver's cursor, or ErrNotFound if it has not subscribed.
func (l *Ledger) Cursor(receiver string) (Cursor, error) {
	return one(l.readers, func(c *Cursor) []any { return []any{&c.Receiver, &c.EventSeq, timeColumn{&c.Digested}} },
		"SELECT name, event_seq, digested FROM receivers WHERE name = ?", receiver)
}

// Subscribe gives a receiver a cursor that leaves out the events before a time.
func (l *Ledger) Subscribe(receiver string, since, now time.Time) error {
	return l.write(l.durable, func(t *tx) {
		t.exec(`INSERT INTO receivers VALUES (?, coalesce((SELECT seq FROM events WHERE ts < ? ORDER BY seq DESC LIMIT 1), 0), ?)
			ON CONFLICT DO NOTHING`, receiver, since.UnixMilli(), now.UnixMilli())
	})
}

// Unsubscribe forgets a receiver, and all that it was still to be sent.
func (l *Ledger) Unsubscribe(receiver string) error {
	return l.write(l.durable, func(t *tx) {
		t.exec("DELETE FROM receivers WHERE name = ?", receiver)
		t.exec("DELETE FROM notifications WHERE receiver = ?", receiver)
	})
}

// NumberedEvent is an event with its place among those of all tasks.
type NumberedEvent struct {
	Seq int64
	task.Event
}

// StateChanges returns in order the events, after a given one, in which a task changed its state.
func (l *Ledger) StateChanges(after int64) ([]NumberedEvent, error) {
	return all(l.readers, func(e *NumberedEvent) []any { return []any{&e.Seq, jsonColumn[task.Event]{&e.Event}} },
		"SELECT seq, data FROM events WHERE type IN (?, ?) AND seq > ? ORDER BY seq", task.EventState, task.EventApprovalRequested, after)
}

// AgentOutage is an agent whose last run found it unavailable.
type AgentOutage struct {
	Agent string `json:"name"`
	policy.Health
}

// Outages lists the agents whose last run found them unavailable.
func (l *Ledger) Outages() ([]AgentOutage, error) {
	return all(l.readers, func(o *AgentOutage) []any { return []any{&o.Agent, jsonColumn[policy.Health]{&o.Health}} },
		"SELECT agent, data FROM agent_health")
}

// Delivery is one notification on its way to one receiver.
type Delivery struct {
	ID       string
	Payload  json.RawMessage
	Queued   time.Time
	Failures int
}

// deliveryMemory is how long a notification that is done with keeps its id from being queued again.
const deliveryMemory = 30 * 24 * time.Hour

// Enqueue queues notifications and moves the cursor past them, in one step.
func (l *Ledger) Enqueue(c Cursor, deliveries []Delivery, now time.Time) error {
	return l.write(l.durable, func(t *tx) {
		t.exec("UPDATE receivers SET event_seq = ?, digested = ? WHERE name = ?", c.EventSeq, c.Digested.UnixMilli(), c.Receiver)
		for _, d := range deliveries {
			t.exec("INSERT INTO notifications (receiver, id, data, queued, due) VALUES (?, ?, ?, ?4, ?4) ON CONFLICT DO NOTHING",
				c.Receiver, d.ID, string(d.Payload), now.UnixMilli())
		}
		t.exec("DELETE FROM notifications WHERE due IS NULL AND queued < ?", now.Add(-deliveryMemory).UnixMilli())
	})
}

// Enqueued reports whether a notification has been queued for a receiver, sent or not.
func (l *Ledger) Enqueued(receiver, id string) (bool, error) {
	return oneOrZero(l.readers, value[bool], "SELECT TRUE FROM notifications WHERE receiver = ? AND id = ?", receiver, id)
}

// DueDeliveries lists what is to be sent to a receiver by now: in order, but with those that have
// failed last, so that one that is always refused holds up no other.
func (l *Ledger) DueDeliveries(receiver string, now time.Time) ([]Delivery, error) {
	return all(l.readers, func(d *Delivery) []any {
		return []any{&d.ID, rawColumn{&d.Payload}, timeColumn{&d.Queued}, &d.Failures}
	}, "SELECT id, data, queued, failures FROM notifications WHERE receiver = ? AND due <= ? ORDER BY failures, seq", receiver, now.UnixMilli())
}

// PostponeDelivery counts a failure, and sets the time of the next try.
func (l *Ledger) PostponeDelivery(receiver, id string, until time.Time) error {
	return l.write(l.quick, func(t *tx) {
		t.exec("UPDATE notifications SET failures = failures + 1, due = ? WHERE receiver = ? AND id = ?", until.UnixMilli(), receiver, id)
	})
}

// SettleDelivery records that a notification was sent, or given up.
func (l *Ledger) SettleDelivery(receiver, id string) error {
	return l.write(l.quick, func(t *tx) {
		t.exec("UPDATE notifications SET due = NULL, data = '' WHERE receiver = ? AND id = ?", receiver, id)
	})
}
