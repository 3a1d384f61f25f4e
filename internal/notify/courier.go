// Package notify tells a command and a webhook what needs a person. Each receiver has its own
// cursor and outbox in the ledger, so a crash loses nothing, and none waits for another.
package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/workspace"
)

// Timeout bounds one try at one notification.
const Timeout = 10 * time.Second

// The back-off doubles from the first to the longest, until the patience is spent.
const (
	firstBackOff   = 2 * time.Second
	longestBackOff = 10 * time.Minute
	patience       = 24 * time.Hour
)

// Courier serves one receiver. Only the workspace's host may have one, and use it from one goroutine.
type Courier struct {
	Receiver  Receiver
	Workspace *workspace.Workspace
	Ledger    *ledger.Ledger
	Config    *config.Source
	// Dashboard is the dashboard's address, or empty if none is served.
	Dashboard string

	// unsubscribed spares the ledger from being asked again about a receiver that is not configured.
	unsubscribed bool
	// trouble is why the last try failed.
	trouble error
}

// Round queues what is new, and sends what is due. It returns the error of the last try, even if
// that was in an earlier round, so that one outage of the receiver reads as one.
func (c *Courier) Round(ctx context.Context, now time.Time) error {
	address := c.Receiver.address(c.Config.Current().Notify)
	if address == "" {
		return c.unsubscribe()
	}
	c.unsubscribed = false
	collectErr := c.collect(now)
	due, err := c.Ledger.DueDeliveries(c.Receiver.Name, now)
	if err == nil && len(due) > 0 {
		c.trouble = c.deliver(ctx, address, due, now)
	}
	return errors.Join(collectErr, err, c.trouble)
}

// unsubscribe makes a receiver that comes back a new one, which is not told all that it missed.
func (c *Courier) unsubscribe() error {
	if c.unsubscribed {
		return nil
	}
	_, err := c.Ledger.Cursor(c.Receiver.Name)
	if errors.Is(err, ledger.ErrNotFound) {
		c.unsubscribed, c.trouble = true, nil
		return nil
	}
	return errors.Join(err, c.Ledger.Unsubscribe(c.Receiver.Name))
}

// deliver stops at the first failure, so a receiver in trouble gets one try a round.
func (c *Courier) deliver(ctx context.Context, address string, due []ledger.Delivery, now time.Time) error {
	for _, d := range due {
		if err := c.try(ctx, address, d); err != nil {
			return c.fail(d, err, now)
		}
		if err := c.Ledger.SettleDelivery(c.Receiver.Name, d.ID); err != nil {
			return err
		}
	}
	return nil
}

func (c *Courier) try(ctx context.Context, address string, d ledger.Delivery) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	err := c.Receiver.send(ctx, parcel{Delivery: d, address: address, root: c.Workspace.Root})
	if err != nil && ctx.Err() != nil {
		return errors.New("it did not finish in time")
	}
	return err
}

func (c *Courier) fail(d ledger.Delivery, cause error, now time.Time) error {
	if now.Sub(d.Queued) >= patience {
		return errors.Join(fmt.Errorf("%w; gave up on %s after a day", cause, d.ID), c.Ledger.SettleDelivery(c.Receiver.Name, d.ID))
	}
	backOff := min(firstBackOff<<min(d.Failures, 16), longestBackOff)
	return errors.Join(fmt.Errorf("%w; it will be tried again", cause), c.Ledger.PostponeDelivery(c.Receiver.Name, d.ID, now.Add(backOff)))
}
