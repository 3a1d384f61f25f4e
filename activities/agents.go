// Package activities holds the steps that workflows take: thin adapters over internal/. Agents'
// activities may run on any machine and only return data. Records' activities run at home, beside
// the ledger.
package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"syscall"

	"dogged/internal/admission"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/prompt"
	"dogged/internal/task"
	"dogged/internal/workbench"
	"dogged/internal/worktree"
)

// Gate is the home's admission check, as an agent's activity sees it.
type Gate interface {
	Admit(ctx context.Context, request admission.Request) (admission.Grant, error)
	EndRun(ctx context.Context, run task.Run) error
	Release(ctx context.Context, taskID, host string) error
}

// Agents are the activities that run agents and commands in a task's worktree.
type Agents struct {
	Shop    workbench.Shop
	Gate    Gate
	Flights *Flights
	// Host names this machine, and Slots is how many of these activities it runs at once.
	Host  string
	Slots int
	// Home is nil on the home itself.
	Home Sharer
	Log  *slog.Logger
}

// Call is the input that all of Agents' activities share.
type Call struct {
	// Key names the folder of the call's evidence. An activity that is tried again finds its
	// earlier runs there, and takes them up.
	Key   string       `json:"key"`
	Brief prompt.Brief `json:"brief"`
	// Base and After are the commits from which the worktree is made.
	Base  string   `json:"base"`
	After []string `json:"after,omitempty"`
	// Position is where the last call left the branch, on whichever machine.
	Position worktree.Position `json:"position,omitzero"`

	Rank int `json:"rank"`
	// Shared says that the call may run on another machine.
	Shared bool `json:"shared,omitempty"`
	// Eager lets the activity skip the queue, if the worker that runs the workflow has a slot.
	Eager   bool `json:"eager,omitempty"`
	Started bool `json:"started,omitempty"`
	// Writers and Independent choose the critic, as in admission.Request.
	Writers     []string `json:"writers,omitempty"`
	Independent bool     `json:"independent,omitempty"`
	// Lane is the lane that the task works for, or 0 for a user's task.
	Lane      policy.Lane `json:"lane,omitempty"`
	WebSearch bool        `json:"web_search,omitempty"`
}

// Result is what came of a Call. With a Refusal or a Halt, Value holds only what was done by then.
type Result[T any] struct {
	Called
	Value T `json:"value,omitzero"`
}

// Called is the part of a Result that is the same for every step.
type Called struct {
	// Refusal says that the step is to be taken again later.
	Refusal *policy.Refusal `json:"refusal,omitempty"`
	// Halt says that the task cannot go on.
	Halt *Halt `json:"halt,omitempty"`

	// Agent and Family are of the last agent that ran; Agent is empty if none did.
	Agent  string `json:"agent,omitempty"`
	Family string `json:"family,omitempty"`
	// Families are those of every agent that got to do anything.
	Families []string `json:"families,omitempty"`
	CostUSD  float64  `json:"cost_usd,omitempty"`

	// Position is where the call left the branch, if it opened the worktree.
	Position worktree.Position `json:"position,omitzero"`
	// Parcel is the commit that carries the evidence of a call on another machine.
	Parcel string `json:"parcel,omitempty"`

	// rests says that the task now ends or parks.
	rests bool
}

// Vacates reports whether the call's slot should go to the queue at once, because no next call of
// its task will come for it.
func (c Called) Vacates() bool { return c.rests || c.Refusal != nil || c.Halt != nil || c.Parcel != "" }

// Halt ends a task where it stands. A retry takes the same step again.
type Halt struct {
	State  policy.State `json:"state"`
	Reason string       `json:"reason"`
}

func (h *Halt) Error() string { return h.Reason }

func fail(format string, args ...any) *Halt {
	return &Halt{State: policy.Failed, Reason: task.Clip(fmt.Sprintf(format, args...), 2_000)}
}

// ownTries is how often Dogged's own trouble must strike one activity to fail its task.
const ownTries = 3

// serve is the frame of every Agents activity: it runs work in a session, and sorts what went
// wrong into what the workflow must decide on and what Temporal should simply try again.
func serve[T any](ctx context.Context, a *Agents, call Call, work func(context.Context, *session, *T) error) (Result[T], error) {
	ctx, flight := a.Flights.takeOff(ctx, call.Brief.Spec.ID)
	defer flight.land()
	s := &session{Agents: a, Call: call, flight: flight}
	defer s.close(ctx)

	var value T
	err := s.sort(work(ctx, s, &value))
	if err == nil {
		err = s.depart(ctx)
	}
	if err != nil { // git and SQLite do not always say that the disk is full
		err = cmp.Or(proc.CheckRoom(a.Shop.Workspace.Dir(), a.Shop.Workspace.Home, a.Shop.Repo.CommonDir), err)
	}
	switch {
	case ctx.Err() != nil:
		return Result[T]{}, fmt.Errorf("stopped: %s", context.Cause(ctx).Error()) // not a cancellation, which Temporal would not retry
	case err == nil:
	case passing(err) || flight.fault() < ownTries:
		a.Flights.complain(a.Log, s.taskID(), err)
		return Result[T]{}, err
	default:
		s.called.Refusal, s.called.Halt, s.called.Parcel = nil, fail("%v", err), ""
		s.called.Position = worktree.Position{} // the home may not have it
	}
	return Result[T]{Called: s.called, Value: value}, nil
}

// sort takes in an error that is the workflow's to act on, and returns any other.
func (s *session) sort(err error) error {
	var setup *workbench.SetupError
	switch {
	case errors.As(err, &s.called.Refusal), errors.As(err, &s.called.Halt):
	case errors.Is(err, worktree.ErrConflict):
		s.called.Halt = &Halt{State: policy.Deferred, Reason: "the tasks that it comes after do not merge: " + err.Error()}
	case errors.As(err, &setup):
		s.called.Halt = fail("%v", setup)
	default:
		return err
	}
	return nil
}

// passing reports whether trouble is of a kind that goes away, and must not fail a task.
func passing(err error) bool {
	// git and SQLite report a full disk only in words, and git may have made room again by cleaning up.
	text := strings.ToLower(err.Error())
	// A run that is lost every time, as when its agent kills its keeper, would be paid for all night.
	stopped := errors.Is(err, proc.ErrNoResult) && !errors.Is(err, proc.ErrLost)
	return stopped || errors.Is(err, ErrHome) || errors.Is(err, worktree.ErrRemote) ||
		slices.ContainsFunc([]string{syscall.ENOSPC.Error(), syscall.EDQUOT.Error(), "disk is full", "out of diskspace"},
			func(words string) bool { return strings.Contains(text, words) })
}
