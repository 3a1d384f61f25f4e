package starter

import (
	"context"
	"errors"
	"slices"
	"time"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/poll"
	"dogged/internal/task"
	"dogged/internal/workspace"
)

// ErrNothingRunning says that a task cannot get further, because no process hosts the workspace.
var ErrNothingRunning = errors.New("nothing is running: start `dogged up`")

// hostGrace is how long there may be no host, as during a restart or a handover.
const hostGrace = 3 * time.Second

// wakePatience bounds the wait for a host to take up a task that can go on: it may be paused.
const wakePatience = 20 * time.Second

func hasEnded(t ledger.Task) bool { return t.Phase == policy.Ended && t.StaleFiles == 0 }

// Rests reports whether a task has parked, or has ended and its files are written.
func Rests(t ledger.Task) bool { return t.Phase == policy.Parked || hasEnded(t) }

// Follow returns once a task has parked or ended. It passes each of its events, but for the first
// skip, to tell, if that is not nil.
func (p *Project) Follow(ctx context.Context, id string, skip int, tell func(task.Event)) (ledger.Task, error) {
	var readErr error
	lastActive := time.Now()
	t, err := p.until(ctx, id, func(t ledger.Task) bool {
		if tell != nil {
			var events []task.Event
			events, readErr = p.Ledger.Events(t.ID, skip)
			for _, event := range events {
				tell(event)
			}
			skip += len(events)
		}
		if !Rests(t) {
			lastActive = time.Now()
			return readErr != nil
		}
		return readErr != nil || time.Since(lastActive) > wakePatience || !p.aboutToGoOn(t)
	})
	return t, errors.Join(err, readErr)
}

// aboutToGoOn reports whether what a resting task waits for has come, and the host has yet to act on it.
func (p *Project) aboutToGoOn(t ledger.Task) bool {
	switch t.State {
	case policy.Deferred:
		released, _ := p.Ledger.Released() // the task rests if this cannot be read
		if slices.ContainsFunc(released, func(other ledger.Task) bool { return other.ID == t.ID }) {
			return true
		}
		now, err := p.Ledger.Task(t.ID)
		return err == nil && now.RunID != t.RunID
	case policy.BlockedIndependence:
		return p.Workspace.Hosted() && p.hasIndependentCritic(t.ID)
	default:
		return false
	}
}

func (p *Project) hasIndependentCritic(id string) bool {
	definition, err := p.Ledger.Definition(id)
	progress, _ := p.progress(id)
	if err != nil || progress == nil {
		return false
	}
	cfg := p.Config.Current()
	return slices.ContainsFunc(cfg.Candidates(policy.Critic, progress.Routing.Or(definition.Spec.Routing)), func(name string) bool {
		critic, _ := cfg.Agent(name)
		return policy.Independent(critic.KnownFamily(), progress.Writers)
	})
}

// AwaitTask returns a task, giving one that Temporal's own tools have only just started time to
// reach the ledger.
func (p *Project) AwaitTask(ctx context.Context, id string) (t ledger.Task, err error) {
	began := time.Now()
	err = poll.Until(ctx, 20*time.Millisecond, func() (bool, error) {
		t, err = p.Ledger.Task(id)
		if errors.Is(err, ledger.ErrNotFound) && p.Workspace.Hosted() && time.Since(began) < hostGrace {
			return false, nil
		}
		return true, err
	})
	return t, err
}

// until watches a task in the ledger: closely at first, and more slowly the longer that it has
// watched and the longer that the task stays as it is.
func (p *Project) until(ctx context.Context, id string, done func(ledger.Task) bool) (ledger.Task, error) {
	var last ledger.Task
	began := time.Now()
	changed, hosted := began, began
	for {
		t, err := p.Ledger.Task(id)
		if err != nil || done(t) {
			return t, err
		}
		if t != last {
			last, changed = t, time.Now()
		}
		switch {
		case p.Workspace.Hosted():
			hosted = time.Now()
		case t.Phase == policy.Ended: // its files must wait for the next host
			return t, nil
		case time.Since(hosted) > hostGrace:
			return t, ErrNothingRunning
		}
		least := min(max(time.Since(began)/2, 4*time.Millisecond), 60*time.Millisecond)
		select {
		case <-ctx.Done():
			return t, context.Cause(ctx)
		case <-time.After(min(max(time.Since(changed)/4, least), 200*time.Millisecond)):
		}
	}
}

// AwaitHost returns the host, giving one that has only just been started time to come up.
func (p *Project) AwaitHost(ctx context.Context) (workspace.Host, error) {
	var host *workspace.Host
	began := time.Now()
	err := poll.Until(ctx, 10*time.Millisecond, func() (bool, error) {
		if time.Since(began) > hostGrace && !p.Workspace.Hosted() {
			return false, ErrNothingRunning
		}
		host = p.Workspace.Host()
		return host != nil, nil
	})
	if err != nil {
		return workspace.Host{}, err
	}
	return *host, nil
}
