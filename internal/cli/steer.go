package cli

import (
	"context"
	"errors"

	"dogged/starter"
)

// mustExist fails on a mistyped id before anything is started or changed.
func mustExist(project *starter.Project, ids []string) error {
	for _, id := range ids {
		if _, err := project.Ledger.Task(id); err != nil {
			return err
		}
	}
	return nil
}

// eachTask acts on every task, whatever goes wrong with one of them.
func eachTask(ids []string, act func(id string) error) (errs error) {
	for _, id := range ids {
		errs = errors.Join(errs, act(id))
	}
	return errs
}

// steer is changeAndGoOn for one task. If a `dogged run` has it, nothing needs starting.
func (a *app) steer(ctx context.Context, project *starter.Project, id string, do func(*starter.Starter) error) error {
	if !project.Workspace.Followed(id) {
		return a.changeAndGoOn(ctx, project, do)
	}
	_, err := a.change(ctx, project, do)
	return err
}

// refreshExports follows a change that went straight to the ledger. Only a host writes the files in
// .dogged/, so with nothing running they would stay behind.
func (a *app) refreshExports(ctx context.Context, project *starter.Project) error {
	if project.Workspace.Hosted() {
		return nil
	}
	_, err := a.change(ctx, project, func(*starter.Starter) error { return nil })
	return err
}
