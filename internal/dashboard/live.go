package dashboard

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"sync"
	"time"

	"dogged/internal/evidence"
	"dogged/internal/ledger"
	"dogged/internal/task"
)

// changes counts writes to the ledger. It looks only when it is asked, so the dashboard does no
// work while nobody has it open.
type changes struct {
	// boot tells this process's counts from an earlier one's.
	boot string

	mu      sync.Mutex
	watcher *ledger.Watcher
	seen    int
}

func watch(ctx context.Context, l *ledger.Ledger) (*changes, error) {
	watcher, err := l.Watch(ctx)
	if err != nil {
		return nil, fmt.Errorf("watch the ledger: %w", err)
	}
	return &changes{boot: rand.Text()[:8], watcher: watcher}, nil
}

func (c *changes) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watcher.Changed() {
		c.seen++
	}
	return c.seen
}

func (c *changes) close() { c.watcher.Close() }

// live serves a page that keeps itself current. The browser asks for it every second with the
// version that it has, and nothing is read or rendered while that still holds.
func (d *Dashboard) live(build builder) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Taken first, so that a write during the rendering shows at the next look.
		version := d.version(r.PathValue("id"))
		if r.Header.Get("If-None-Match") == version {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		p, err := build(r)
		if err != nil {
			d.fail(w, r, err, http.StatusInternalServerError)
			return
		}
		p.Version = version
		w.Header().Set("ETag", version)
		d.render(w, r, http.StatusOK, p)
	})
}

// version changes with the ledger and with a task's logs, and every minute, since pages say how
// long ago things were.
func (d *Dashboard) version(taskID string) string {
	var logged int64
	if task.ValidateID(taskID) == nil {
		logs, _ := evidence.List(d.starter.Workspace.Artifacts(taskID)) // the page itself reports the error
		for _, log := range logs {
			logged += log.Size
		}
	}
	return fmt.Sprintf(`"%s-%d-%d-%d"`, d.changes.boot, d.changes.count(), logged, time.Now().Unix()/60)
}

// still serves a page that stays as it was loaded.
func (d *Dashboard) still(build builder) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p, err := build(r)
		if err != nil {
			d.fail(w, r, err, http.StatusInternalServerError)
			return
		}
		d.render(w, r, http.StatusOK, p)
	})
}
