package notify

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"dogged/internal/config"
	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
)

// An agent stays down once it has failed this often in a row, or been passed over for this long.
const (
	downStrikes = 3
	downTime    = 10 * time.Minute
)

// digestHour is the local hour at which a digest falls due.
const digestHour = 8

// collect queues all that has happened since the receiver's cursor.
func (c *Courier) collect(now time.Time) error {
	before, err := c.cursor(now)
	if err != nil {
		return err
	}
	b := batch{Courier: c, now: now, cursor: before}
	err = errors.Join(b.addTasks(), b.addOutages(), b.addDigest())
	if b.cursor == before && len(b.deliveries) == 0 {
		return err
	}
	return errors.Join(err, c.Ledger.Enqueue(b.cursor, b.deliveries, now))
}

// cursor starts a new receiver from when it was configured, which may be before any host saw it.
func (c *Courier) cursor(now time.Time) (ledger.Cursor, error) {
	cursor, err := c.Ledger.Cursor(c.Receiver.Name)
	if !errors.Is(err, ledger.ErrNotFound) {
		return cursor, err
	}
	file, err := os.Stat(filepath.Join(c.Workspace.Root, config.FileName))
	if err == nil {
		err = c.Ledger.Subscribe(c.Receiver.Name, file.ModTime(), now)
	}
	if err != nil {
		return cursor, err
	}
	return c.Ledger.Cursor(c.Receiver.Name)
}

// batch is one round's new notifications, and the cursor that is past them.
type batch struct {
	*Courier
	now        time.Time
	cursor     ledger.Cursor
	deliveries []ledger.Delivery
}

// id makes an id that no other workspace has, since several may share a receiver.
func (b *batch) id(kind Kind, key string) string {
	return fmt.Sprintf("%s:%s:%s", b.Workspace.ID, kind, key)
}

func (b *batch) add(n Notification) error {
	n.ID, n.Workspace = b.id(n.Kind, n.key), b.Workspace.Root
	if b.Dashboard != "" {
		n.URL = b.Dashboard + n.page
	}
	n.Text = n.text()
	payload, err := json.Marshal(n)
	if err == nil {
		b.deliveries = append(b.deliveries, ledger.Delivery{ID: n.ID, Payload: payload})
	}
	return err
}

func (b *batch) addTasks() error {
	events, err := b.Ledger.StateChanges(b.cursor.EventSeq)
	for _, event := range events {
		if err := b.addTask(event); err != nil {
			return err
		}
		b.cursor.EventSeq = event.Seq
	}
	return err
}

func (b *batch) addTask(event ledger.NumberedEvent) error {
	if event.State.Phase() == policy.Working {
		return nil
	}
	t, err := b.Ledger.Task(event.TaskID)
	if err != nil {
		return err
	}
	if event.State.Phase() == policy.Ended {
		if t.Lane != 0 { // nobody asked for it, so it can wait for the digest
			return nil
		}
		return b.add(taskEnded(t, event))
	}
	n := taskParked(t, event)
	if approval, err := b.Ledger.PendingApproval(event.ApprovalID); err == nil { // else it is answered already
		n.Approval = &approval
	}
	return b.add(n)
}

func (b *batch) addOutages() error {
	outages, err := b.Ledger.Outages()
	for _, outage := range outages {
		if !staysDown(outage.Health, b.now) {
			continue
		}
		n := agentDown(outage, b.now)
		told, err := b.Ledger.Enqueued(b.Receiver.Name, b.id(n.Kind, n.key))
		if err == nil && !told {
			err = b.add(n)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// staysDown allows for a cool-down that began and ended between two rounds.
func staysDown(h policy.Health, now time.Time) bool {
	if h.Strikes >= downStrikes {
		return now.Sub(h.Until) < downTime
	}
	return h.Down(now) && now.Sub(h.Since) >= downTime
}

func (b *batch) addDigest() error {
	if b.now.Before(digestDue(b.cursor.Digested.In(b.now.Location()))) {
		return nil
	}
	digest, err := export.ReadDigest(b.Ledger, b.Config.Current(), b.cursor.Digested, b.now)
	if err == nil {
		b.cursor.Digested, err = b.now, b.add(daily(digest, b.now))
	}
	return err
}

// digestDue returns the first digestHour after the last digest.
func digestDue(last time.Time) time.Time {
	due := time.Date(last.Year(), last.Month(), last.Day(), digestHour, 0, 0, 0, last.Location())
	if due.After(last) {
		return due
	}
	return due.AddDate(0, 0, 1)
}
