package activities

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"dogged/internal/admission"
	"dogged/internal/config"
	"dogged/internal/export"
	"dogged/internal/parcel"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/workbench"
	"dogged/internal/worktree"
)

// How work travels: a worker on another machine fetches what a call needs from the git remote,
// asking the home to share what is not there yet, and pushes the branch and the evidence when the
// call is done. The workflow then has the home collect both. So the home's repository always holds
// the task's work, and pushes nothing while it does the work itself.

func remoteOf(shop workbench.Shop) (worktree.Remote, error) {
	name := shop.Config.Current().Remote
	if name == "" {
		return worktree.Remote{}, errors.New("a worker on another machine took part, and " + config.FileName + " names no `remote`")
	}
	return shop.Repo.Remote(name), nil
}

// arrive brings this machine's copy of the task to where its last call left it.
func (s *session) arrive(ctx context.Context) error {
	id, at := s.taskID(), s.Position
	if s.Home == nil {
		return nil
	}
	commits := append([]string{s.Base}, s.After...)
	if at.Tip != "" {
		commits = append(commits, at.Start, at.Tip)
	}
	remote, err := remoteOf(s.Shop)
	if err != nil {
		return err
	}
	if err = remote.Fetch(ctx, id, commits...); errors.Is(err, worktree.ErrNotShared) {
		if err = s.Home.Share(ctx, id, commits); err == nil {
			err = remote.Fetch(ctx, id, commits...)
		}
	}
	if err != nil || at.Tip == "" {
		return err
	}
	return adopt(ctx, s.Shop, id, at)
}

// adopt moves a task's branch to a position, unless it is there or beyond.
func adopt(ctx context.Context, shop workbench.Shop, taskID string, at worktree.Position) error {
	if shop.Repo.Holds(ctx, taskID, at) {
		return nil
	}
	// An agent still at work here is from a try that another machine has since finished.
	if err := proc.Interrupt(shop.Workspace.Artifacts(taskID)); err != nil {
		return err
	}
	return shop.Repo.MoveTo(ctx, taskID, shop.Workspace.Worktree(taskID), at)
}

// depart notes where the call leaves the branch and, on another machine, sends it home.
func (s *session) depart(ctx context.Context) (err error) {
	if s.bench == nil {
		return nil
	}
	// An approved command, or an agent that met an outage, leaves work that no checkpoint holds.
	if s.Shop.Config.Current().Remote != "" && s.uncommitted {
		if err := s.bench.CommitLeftovers(ctx); err != nil {
			return err
		}
	}
	id := s.taskID()
	if s.called.Position, err = s.Shop.Repo.Position(ctx, id); err != nil || s.Home == nil {
		return err
	}
	patterns := []string{s.Key, export.CriticReportFile}
	if s.role == policy.Executor {
		patterns = append(patterns, "baseline*")
	}
	evidence, err := parcel.Pack(s.Shop.Workspace.Artifacts(id), patterns...)
	if err != nil {
		return err
	}
	if s.called.Parcel, err = s.Shop.Repo.Wrap(ctx, evidence); err != nil {
		return err
	}
	remote, err := remoteOf(s.Shop)
	if err != nil {
		return err
	}
	return remote.Push(ctx, id, s.called.Position, s.called.Parcel, s.flight.stillOurs)
}

// Delivery is the input of Collect.
type Delivery struct {
	TaskID   string
	Position worktree.Position
	Parcel   string
}

// Collect brings home the branch and the evidence of a call that ran on another machine.
func (r *Records) Collect(ctx context.Context, d Delivery) error {
	err := r.collect(ctx, d)
	if err != nil {
		r.Flights.complain(r.Log, d.TaskID, fmt.Errorf("collect its work: %w", err))
	}
	return err
}

func (r *Records) collect(ctx context.Context, d Delivery) error {
	remote, err := remoteOf(r.Shop)
	if err != nil {
		return err
	}
	if err := remote.Fetch(ctx, d.TaskID, d.Position.Start, d.Position.Tip, d.Parcel); err != nil {
		return err
	}
	if err := adopt(ctx, r.Shop, d.TaskID, d.Position); err != nil {
		return err
	}
	var evidence bytes.Buffer
	if err := r.Shop.Repo.Unwrap(ctx, d.Parcel, &evidence); err != nil {
		return err
	}
	if err := parcel.Unpack(r.Shop.Workspace.Artifacts(d.TaskID), evidence.Bytes()); err != nil {
		return fmt.Errorf("unpack the evidence: %w", err)
	}
	_ = remote.Unshare(ctx, d.Parcel) // it is gone already if this is a second try
	return nil
}

// Sharer is the home, as a worker on another machine asks it for commits.
type Sharer interface {
	Share(ctx context.Context, taskID string, commits []string) error
}

// ErrHome matches trouble in reaching the home from another machine, which may well pass.
var ErrHome = errors.New("the home did not answer")

// Errand is what a worker on another machine asks of the home. One field is set.
type Errand struct {
	Admit   *admission.Request `json:"admit,omitempty"`
	EndRun  *task.Run          `json:"end_run,omitempty"`
	Release *Lease             `json:"release,omitempty"`
	Share   []string           `json:"share,omitempty"`
}

// Lease names what one task's activity holds on one machine.
type Lease struct {
	TaskID string `json:"task_id"`
	Host   string `json:"host"`
}

// RunErrand does an Errand. Only one that asks for admission gets a Grant.
func (r *Records) RunErrand(ctx context.Context, e Errand) (admission.Grant, error) {
	switch {
	case e.Admit != nil:
		return r.Gate.Admit(ctx, *e.Admit)
	case e.EndRun != nil:
		return admission.Grant{}, r.Gate.EndRun(ctx, *e.EndRun)
	case e.Release != nil:
		return admission.Grant{}, r.Gate.Release(ctx, e.Release.TaskID, e.Release.Host)
	}
	remote, err := remoteOf(r.Shop)
	if err == nil {
		err = remote.Share(ctx, e.Share)
	}
	return admission.Grant{}, err
}
