package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"

	"dogged/internal/intake"
	"dogged/internal/ledger"
	"dogged/internal/task"
	"dogged/workflows"
)

func (p *Project) desk() intake.Desk {
	return intake.Desk{Config: p.Config.Current(), Repo: p.Repo, Ledger: p.Ledger}
}

// Check validates tasks and gives them ids, and changes nothing. A fault in them is an *intake.Error.
func (p *Project) Check(ctx context.Context, specs []task.Spec) (intake.Batch, error) {
	if err := p.Config.Err(); err != nil {
		return intake.Batch{}, err
	}
	return p.desk().Check(ctx, specs)
}

// Resume gives each task that has no id the id of an unfinished one with the same content, if
// there is one, so that adding it again is a no-op.
func (p *Project) Resume(specs []task.Spec) error {
	taken := map[string]bool{}
	for i := range specs {
		if specs[i].ID != "" {
			continue
		}
		twin, err := p.Ledger.UnfinishedTwin(specs[i].ContentHash())
		if err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return err
		}
		if !taken[twin.ID] {
			specs[i].ID, taken[twin.ID] = twin.ID, true
		}
	}
	return nil
}

// Add checks and queues tasks, and returns their ids.
func (s *Starter) Add(ctx context.Context, specs ...task.Spec) ([]string, error) {
	batch, err := s.Check(ctx, specs)
	if err != nil {
		return nil, err
	}
	return batch.IDs, s.Submit(ctx, batch, workflows.Launch{})
}

// Submit queues a batch that Check has passed. The ledger takes all of it in one step: if Submit
// is cut short after that, the host starts the rest.
func (s *Starter) Submit(ctx context.Context, batch intake.Batch, launch Launch) error {
	if err := s.desk().Enter(batch); err != nil {
		return err
	}
	tasks := make([]ledger.Task, len(batch.IDs))
	for i, id := range batch.IDs {
		var err error
		if tasks[i], err = s.Ledger.Task(id); err != nil {
			return err
		}
	}
	return s.Start(ctx, tasks, launch)
}

// Launch says how a task's workflow is to start.
type Launch = workflows.Launch

// Start starts the workflow of each task that has never had one.
func (s *Starter) Start(ctx context.Context, tasks []ledger.Task, launch Launch) error {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t ledger.Task) bool { return t.RunID != "" })
	slices.SortStableFunc(tasks, func(a, b ledger.Task) int { return cmp.Compare(a.Priority.Rank(), b.Priority.Rank()) })
	// One at a time, tasks reach Temporal's queue in exactly their order. A large batch gives up a
	// few places of that for speed.
	const perStarter, mostStarters = 50, 8
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(1+len(tasks)/perStarter, mostStarters))
	for _, t := range tasks {
		group.Go(func() error { return s.start(ctx, t, launch) })
	}
	return group.Wait()
}

// start starts a run of a task's workflow, and returns once the ledger shows it.
func (s *Starter) start(ctx context.Context, t ledger.Task, launch Launch) error {
	definition, err := s.Ledger.Definition(t.ID)
	if err != nil {
		return err
	}
	options := client.StartWorkflowOptions{
		ID: t.ID, TaskQueue: workflows.TaskQueue, WorkflowTaskTimeout: workflows.CrashTimeout,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		Priority:                 temporal.Priority{PriorityKey: t.Priority.Rank()},
		StaticSummary:            task.MarkdownLine(task.Clip(t.Title, 60)),
	}
	launch.Follows = t.RunID
	if _, err = s.Client.ExecuteWorkflow(ctx, options, workflows.TaskType, definition.Spec, launch); err != nil {
		return fmt.Errorf("start task %s: %w", t.ID, err)
	}
	_, err = s.until(ctx, t.ID, func(now ledger.Task) bool { return now.RunID != t.RunID })
	return err
}
