package starter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/workflows"
)

// Retry says who reopens a task, and with what changes.
type Retry struct {
	// By is empty if no person asked.
	By      string
	Note    string
	Routing task.Routing
}

// Retry reopens a task that has ended, at the step where it stopped.
func (s *Starter) Retry(ctx context.Context, id string, retry Retry) error {
	t, err := s.Ledger.Task(id)
	switch {
	case err != nil:
		return err
	case t.Phase != policy.Ended:
		return fmt.Errorf("task %s is %s, and has not ended: cancel it first to retry it", t.ID, t.State)
	case t.MergedAs != "":
		return fmt.Errorf("task %s is merged already: add a new task", t.ID)
	}
	if err := errors.Join(s.Config.Current().CheckRouting(retry.Routing), task.ValidateNote(retry.Note)); err != nil {
		return InputError{err}
	}
	launch := Launch{Retry: &workflows.Retry{By: retry.By, Note: retry.Note, Routing: retry.Routing}}
	if launch.Progress, err = s.progress(t.ID); err != nil {
		return err
	}
	if t.State == policy.Complete {
		if launch.Retry.Base, err = s.currentBase(ctx, t.ID); err != nil {
			return err
		}
	}
	// The ledger hears of the end an instant before Temporal does. How that run ended is known.
	_ = s.Client.GetWorkflow(ctx, t.ID, t.RunID).Get(ctx, nil)
	return s.start(ctx, t, launch)
}

func (p *Project) progress(id string) (progress *workflows.Progress, err error) {
	saved, err := p.Ledger.Progress(id)
	if err == nil && saved != nil {
		err = json.Unmarshal(saved, &progress)
	}
	return progress, err
}

// FailingChecks returns the checks that failed when a task's work was last measured.
func (p *Project) FailingChecks(id string) ([]task.CheckResult, error) {
	progress, err := p.progress(id)
	if progress == nil {
		return nil, err
	}
	return progress.Memory.Failing, err
}

func (s *Starter) currentBase(ctx context.Context, id string) (string, error) {
	definition, err := s.Ledger.Definition(id)
	if err != nil {
		return "", err
	}
	return s.Repo.Resolve(ctx, definition.Spec.Base)
}

// live returns a task that has not ended, having made sure that it has a workflow to talk to.
func (s *Starter) live(ctx context.Context, id string) (ledger.Task, error) {
	t, err := s.Ledger.Task(id)
	if err != nil {
		return t, err
	}
	if t.Phase == policy.Ended {
		return t, fmt.Errorf("task %s has already ended as %s", t.ID, t.State)
	}
	return t, s.Start(ctx, []ledger.Task{t}, Launch{})
}

// Cancel ends a task and its agent, and returns the task once it has ended.
func (s *Starter) Cancel(ctx context.Context, id string) (ledger.Task, error) {
	t, err := s.live(ctx, id)
	if err != nil {
		return t, err
	}
	if err := s.Client.CancelWorkflow(ctx, t.ID, ""); err != nil {
		return t, fmt.Errorf("cancel task %s: %w", t.ID, err)
	}
	return s.until(ctx, t.ID, hasEnded)
}

// CheckAnswer returns the pending approval that answer.ID names, by its own id or its task's.
func (p *Project) CheckAnswer(answer task.Answer) (task.Approval, error) {
	if err := answer.Validate(); err != nil {
		return task.Approval{}, InputError{err}
	}
	return p.Ledger.PendingApproval(answer.ID)
}

// Answer answers a pending approval, and returns it.
func (s *Starter) Answer(ctx context.Context, answer task.Answer) (task.Approval, error) {
	approval, err := s.CheckAnswer(answer)
	if err != nil {
		return approval, err
	}
	answer.ID = approval.ID
	return approval, update(ctx, s, approval.TaskID, workflows.SignalApproval, answer)
}

// Override sets a task's profile.
func (s *Starter) Override(ctx context.Context, id string, override task.Override) error {
	t, err := s.live(ctx, id)
	if err != nil {
		return err
	}
	return update(ctx, s, t.ID, workflows.SignalPersistence, override)
}

func update[T any](ctx context.Context, s *Starter, id, name string, payload T) error {
	handle, err := s.Client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: id, UpdateName: name, Args: []any{payload}, WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	if err == nil {
		err = handle.Get(ctx, nil)
	}
	if err != nil {
		return fmt.Errorf("send %s to task %s: %w", name, id, err)
	}
	return nil
}

// Wake tells a task that what it waits for may have come. One that has ended waits for nothing.
func (s *Starter) Wake(ctx context.Context, id string) error {
	err := s.Client.SignalWorkflow(ctx, id, "", workflows.SignalWake, nil)
	if _, ended := errors.AsType[*serviceerror.NotFound](err); ended {
		return nil
	}
	return err
}

// SetPaused stops or restarts all agent work. Runs that have begun go on to their end.
func (p *Project) SetPaused(paused bool) error {
	if err := p.Init(); err != nil {
		return err
	}
	return p.Ledger.SetPaused(paused)
}
