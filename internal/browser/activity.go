package browser

import (
	"context"
	"sync"
	"time"
)

// activity counts things in progress. The zero value is ready to use.
type activity struct {
	mu      sync.Mutex
	open    int
	changed chan struct{}
}

func (a *activity) begin() { a.add(1) }
func (a *activity) end()   { a.add(-1) }

func (a *activity) add(delta int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.open += delta
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// waitQuiet returns once nothing has been in progress for the whole period, or ctx has ended.
func (a *activity) waitQuiet(ctx context.Context, period time.Duration) {
	for {
		var quiet <-chan time.Time
		idle, changed := a.watch()
		if idle {
			quiet = time.After(period)
		}
		select {
		case <-changed:
		case <-quiet:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (a *activity) watch() (idle bool, changed <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.changed == nil {
		a.changed = make(chan struct{})
	}
	return a.open == 0, a.changed
}
