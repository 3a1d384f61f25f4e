// Package worker assembles a running Dogged: the Temporal server, the workers, the gate, and the
// steward that does what no workflow can do for itself.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"time"

	"dogged/internal/proc"
	"dogged/internal/workbench"
	"dogged/internal/workspace"
	"dogged/starter"
)

// homeHost names the machine that has the ledger, in the gate's books.
const homeHost = "home"

// visitorPatience bounds how long a stopping host waits for other commands to finish with it.
const visitorPatience = 2 * time.Minute

// ErrHosted says that another process hosts the workspace.
var ErrHosted = errors.New("another dogged process runs this workspace")

// The ways in which a host stops.
var (
	// ErrShutdown ends the agents that the host runs. Each runs again at the next start.
	ErrShutdown = errors.New("dogged was stopped")
	// ErrHandover leaves them running, for the next host to take up.
	ErrHandover = proc.ErrDetach
)

// Host is the one process that runs a workspace's workflows.
type Host struct {
	*starter.Starter
	Info    workspace.Host
	Log     *slog.Logger
	Service starter.Service

	// searchable says that the namespace has Dogged's search attributes.
	searchable bool
	noAgents   bool

	life    context.Context
	endLife context.CancelCauseFunc
	// undo holds what Stop must do, in the order of starting.
	undo []func()
}

// Options say how to host a workspace.
type Options struct {
	Mode workspace.Mode
	// Console, if not nil, also gets the trouble that Dogged itself meets.
	Console slog.Handler
	// NoAgents leaves the tasks' agent runs to workers on other machines.
	NoAgents bool
}

// Start makes this process the host, or returns ErrHosted. Other processes see it after Announce.
func Start(ctx context.Context, project *starter.Project, o Options) (*Host, error) {
	if err := project.Init(); err != nil {
		return nil, err
	}
	lock, err := project.Workspace.ClaimHost()
	if err != nil {
		return nil, err
	}
	if lock == nil {
		return nil, ErrHosted
	}
	h := &Host{Info: workspace.Host{Mode: o.Mode, PID: os.Getpid()}, noAgents: o.NoAgents || o.Mode == workspace.ModeMoment}
	h.life, h.endLife = context.WithCancelCause(context.Background())
	h.onStop(func() { _ = lock.Close() })
	if o.Mode != workspace.ModeMoment {
		go workbench.Sandbox(project.Config.Current()) // the probe is cached, and runs while the server starts
	}
	if err = h.connect(ctx, project, o); err == nil {
		if !h.noAgents {
			_ = h.reclaim(ctx) // Temporal's timeouts do the same, later
		}
		err = h.work()
	}
	if err != nil {
		h.endLife(ErrHandover)
		h.unwind()
		return nil, err
	}
	return h, nil
}

func (h *Host) onStop(undo func()) { h.undo = append(h.undo, undo) }

func (h *Host) unwind() {
	for _, undo := range slices.Backward(h.undo) {
		undo()
	}
}

// Announce lets other processes connect.
func (h *Host) Announce() error { return h.Workspace.Announce(h.Info) }

// Stop stops the host, for ErrShutdown or ErrHandover.
func (h *Host) Stop(cause error) {
	h.endLife(cause)
	h.Workspace.Withdraw()
	ctx, cancel := context.WithTimeout(context.Background(), visitorPatience)
	defer cancel()
	h.Workspace.AwaitVisitors(ctx)
	h.unwind()
}

// report logs trouble that nobody waits to hear of.
func (h *Host) report(doing string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		h.Log.Error("could not "+doing, "error", err)
	}
}
