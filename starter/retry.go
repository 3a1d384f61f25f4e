package starter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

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

func (s *Starter) currentBase(ctx context.Context, id string) (string, error) {
	definition, err := s.Ledger.Definition(id)
	if err != nil {
		return "", err
	}
	return s.Repo.Resolve(ctx, definition.Spec.Base)
}

// Revive gives an unfinished task whose workflow is gone a new one, which goes on from the ledger.
func (s *Starter) Revive(ctx context.Context, t ledger.Task) error {
	progress, err := s.progress(t.ID)
	if err != nil {
		return err
	}
	return s.start(ctx, t, Launch{Progress: progress})
}

func (p *Project) progress(id string) (progress *workflows.Progress, err error) {
	saved, err := p.Ledger.Progress(id)
	if err == nil && saved != nil {
		err = json.Unmarshal(saved, &progress)
	}
	return progress, err
}
