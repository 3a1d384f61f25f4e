package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Mode says why a process hosts the workspace, and so which agents it runs.
type Mode string

// The modes.
const (
	// ModeUp runs every task and the lanes.
	ModeUp Mode = "up"
	// ModeRun runs only the tasks that a `dogged run` follows.
	ModeRun Mode = "run"
	// ModeMoment carries out one command and runs no agent.
	ModeMoment Mode = "moment"
)

// Host describes the one process that runs a workspace's workflows.
type Host struct {
	Mode Mode `json:"mode"`
	PID  int  `json:"pid"`
	// Address is the embedded Temporal server's; empty with an outside service.
	Address    string `json:"address,omitempty"`
	Dashboard  string `json:"dashboard,omitempty"`
	TemporalUI string `json:"temporal_ui,omitempty"`
}

// lockPoll is how often a lock that is waited for is tried.
const lockPoll = 5 * time.Millisecond

func (w *Workspace) lock(name string) *flock.Flock {
	return flock.New(filepath.Join(w.StateDir(), name+".lock"))
}

// held reports whether a live process has the named lock. Locks die with their process, so a crash
// leaves nothing to clean up.
func (w *Workspace) held(name string) bool {
	probe := flock.New(w.lock(name).Path(), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

// claim takes the named lock, or returns nil if another process has it. It outlasts the instant
// for which held takes the lock.
func (w *Workspace) claim(name string) (*flock.Flock, error) {
	lock := w.lock(name)
	for {
		locked, err := lock.TryLock()
		if err != nil {
			return nil, fmt.Errorf("lock %s: %w", lock.Path(), err)
		}
		if locked {
			return lock, nil
		}
		if w.held(name) {
			return nil, nil
		}
		time.Sleep(time.Millisecond)
	}
}

func (w *Workspace) hostPath() string { return filepath.Join(w.StateDir(), "host.json") }

// ClaimHost makes this process the host until the lock is closed. The lock is nil if another is.
func (w *Workspace) ClaimHost() (*flock.Flock, error) {
	lock, err := w.claim("host")
	if lock != nil {
		w.Withdraw()
	}
	return lock, err
}

// Announce tells other processes how to reach the host.
func (w *Workspace) Announce(host Host) error {
	data, err := json.Marshal(host)
	if err != nil {
		return err
	}
	// Readers take a partial file for none, and it means nothing after a power cut.
	return os.WriteFile(w.hostPath(), data, 0o600)
}

// Withdraw takes back what Announce said.
func (w *Workspace) Withdraw() { _ = os.Remove(w.hostPath()) }

// Hosted reports whether a host is running, or starting or stopping.
func (w *Workspace) Hosted() bool { return w.held("host") }

// Host returns the host, or nil if none is ready.
func (w *Workspace) Host() *Host {
	var host Host
	data, err := os.ReadFile(w.hostPath())
	if err != nil || json.Unmarshal(data, &host) != nil || !w.Hosted() {
		return nil
	}
	return &host
}

// ClaimUp marks this process as the workspace's `dogged up`, to which any other host gives way.
// The lock is nil if there is one already.
func (w *Workspace) ClaimUp() (*flock.Flock, error) { return w.claim("up") }

// ClaimWorker marks this process as the folder's `dogged worker`. The lock is nil if there is one.
func (w *Workspace) ClaimWorker() (*flock.Flock, error) { return w.claim("worker") }

// UpClaimed reports whether a `dogged up` is running or waits to.
func (w *Workspace) UpClaimed() bool { return w.held("up") }

// Visit keeps the host from stopping until the lock is closed.
func (w *Workspace) Visit(ctx context.Context) (*flock.Flock, error) {
	lock := w.lock("visitors")
	_, err := lock.TryRLockContext(ctx, lockPoll)
	return lock, err
}

// AwaitVisitors returns once no other process has a Visit open, or ctx ends.
func (w *Workspace) AwaitVisitors(ctx context.Context) {
	lock := w.lock("visitors")
	defer lock.Close()
	_, _ = lock.TryLockContext(ctx, lockPoll) // the host stops either way
}

// Follow marks a task as one that a `dogged run` waits for, until the lock is closed.
func (w *Workspace) Follow(ctx context.Context, taskID string) (*flock.Flock, error) {
	lock := w.lock(followName(taskID))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	_, err := lock.TryRLockContext(ctx, lockPoll)
	return lock, err
}

// Followed reports whether a live `dogged run` waits for the task.
func (w *Workspace) Followed(taskID string) bool {
	// The probe takes the lock for an instant, so two at once would take each other for followers.
	turn := w.lock("probing")
	_ = turn.Lock() // the probe can do without
	defer turn.Close()
	probe := flock.New(w.lock(followName(taskID)).Path(), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryLock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

func followName(taskID string) string { return filepath.Join("followed", taskID) }
