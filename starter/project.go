// Package starter is the client side of Dogged: it adds, steers and follows tasks. The CLI, the
// dashboard and MCP all go through it, so that no rule is written twice.
package starter

import (
	"context"

	"go.temporal.io/sdk/client"

	"dogged/internal/config"
	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/internal/worktree"
)

// Project is an open workspace. It can be read with nothing running.
type Project struct {
	Workspace *workspace.Workspace
	Repo      *worktree.Repo
	Config    *config.Source
	Ledger    *ledger.Ledger
}

// Open opens the workspace that holds dir, for reading. It creates nothing.
func Open(ctx context.Context, dir string) (p *Project, err error) {
	p = &Project{}
	if p.Repo, err = worktree.Open(ctx, dir); err != nil {
		return nil, InputError{err}
	}
	if p.Config, err = config.NewSource(p.Repo.Root); err != nil {
		return nil, err
	}
	if p.Workspace, err = workspace.At(p.Repo.Root); err != nil {
		return nil, err
	}
	if p.Ledger, err = ledger.OpenExisting(p.Workspace.LedgerPath()); err != nil {
		return nil, err
	}
	return p, nil
}

// Init makes the project fit to be changed: it creates what the workspace still lacks.
func (p *Project) Init() error {
	if p.Workspace.ID != "" {
		return nil
	}
	if err := p.Workspace.Init(); err != nil || p.Ledger.OnDisk() {
		return err
	}
	onDisk, err := ledger.Open(p.Workspace.LedgerPath())
	if err == nil {
		p.Ledger.Close()
		p.Ledger = onDisk
	}
	return err
}

// Close closes the ledger.
func (p *Project) Close() { p.Ledger.Close() }

// State returns the whole state of the workspace.
func (p *Project) State() (export.State, error) {
	return export.ReadState(p.Workspace, p.Ledger, p.Config.Current())
}

// Overview returns the part of the state that does not grow with the number of tasks.
func (p *Project) Overview() (export.Overview, error) {
	return export.ReadOverview(p.Workspace, p.Ledger, p.Config.Current())
}

// Detail returns all that is known of a task.
func (p *Project) Detail(id string) (export.Detail, error) { return export.ReadDetail(p.Ledger, id) }

// FailingChecks returns the checks that failed when a task's work was last measured.
func (p *Project) FailingChecks(id string) ([]task.CheckResult, error) {
	progress, err := p.progress(id)
	if progress == nil {
		return nil, err
	}
	return progress.Memory.Failing, err
}

// InputError is a request that cannot be met as it was made, such as an unknown agent.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }
func (e InputError) Unwrap() error { return e.Err }

// Starter is a project with a connection to its Temporal service.
type Starter struct {
	*Project
	Client client.Client
}
