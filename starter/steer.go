package starter

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/workflows"
)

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
