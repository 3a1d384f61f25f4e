package proc

import (
	"context"
	"errors"
	"sync"

	"dogged/internal/proc/keeper"
)

// Run is a handle on a run, live or finished.
type Run struct {
	done chan struct{}
	exit Exit // set before done is closed

	mu     sync.Mutex
	status keeper.Status // closed when the run has ended
	ended  bool
}

// watch takes over an open status file. If this process started the run,
// awaitKeeper returns once its keeper has finished with it.
func watch(status keeper.Status, awaitKeeper func()) *Run {
	r := &Run{done: make(chan struct{}), status: status}
	go func() {
		defer close(r.done)
		if awaitKeeper != nil {
			awaitKeeper()
		}
		r.exit = awaitExit(status)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.ended = true
		status.Close()
	}()
	return r
}

// Done is closed when the run has ended and its whole process tree is gone.
func (r *Run) Done() <-chan struct{} { return r.done }

// Stop asks for the whole process tree to be ended, and returns at once.
// Unless the run ends otherwise first, its Exit is Stopped with this detail,
// also for one who attaches later.
func (r *Run) Stop(detail string) {
	// The write goes to space that Start reserved. If it fails even so, the run's deadline remains.
	_ = r.stop(Stopped, detail)
}

func (r *Run) stop(ending Ending, detail string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return nil
	}
	return requestStop(r.status, ending, detail)
}

// Wait returns the run's result. If ctx ends first, Wait returns its cause:
// at once for ErrDetach, and otherwise after ending the run as Interrupted.
func (r *Run) Wait(ctx context.Context) (Exit, error) {
	select {
	case <-r.done:
		return r.exit, nil
	case <-ctx.Done():
	}
	cause := context.Cause(ctx)
	if errors.Is(cause, ErrDetach) {
		return Exit{}, cause
	}
	if err := r.stop(Interrupted, cause.Error()); err != nil {
		return Exit{}, errors.Join(cause, err)
	}
	<-r.done
	return r.exit, cause
}

// Run is Start followed by Wait. It starts nothing if ctx has already ended.
func (p *Pool) Run(ctx context.Context, spec Spec) (Exit, error) {
	if ctx.Err() != nil && !Started(spec.Dir) {
		return Exit{}, context.Cause(ctx)
	}
	run, err := p.Start(spec)
	if err != nil {
		return Exit{}, err
	}
	return run.Wait(ctx)
}
