// Package poll waits for what another process does, where nothing can announce it.
package poll

import (
	"context"
	"time"
)

// Until calls try, at once and then after each pause, until it is done or fails. If ctx ends
// first, it returns the cause.
func Until(ctx context.Context, pause time.Duration, try func() (done bool, err error)) error {
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}
