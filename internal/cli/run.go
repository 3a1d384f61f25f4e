package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"dogged/internal/export"
	"dogged/internal/intake"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/starter"
	"dogged/worker"
)

func (a *app) runCommand() *cobra.Command {
	var flags task.Spec
	cmd := &cobra.Command{
		Use:   "run GOAL | FILE...",
		Short: "Do a task in the foreground",
		Long: "Add a task, follow it live, and end with a summary. It starts all that it needs. Run it again\n" +
			"after a crash or Ctrl-C, and it resumes the same task.\n\n" +
			"Exit code: 0 if complete, 3 if the task waits on a person, 1 for any other end.",
		Example: `  dogged run "Fix the date parser" --check "go test ./..."
  dogged run "Speed up the import" --check "make test" --metric "make bench" --metric-direction down`,
		Args: goalOrFiles,
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
			tasks, err := readTasks(args, flags)
			if err == nil {
				err = project.Resume(tasks.specs)
			}
			if err != nil {
				return err
			}
			batch, err := tasks.check(ctx, project)
			if err != nil {
				return err
			}
			r := &foreground{app: a, project: project, batch: batch}
			return r.run(ctx)
		}),
	}
	taskFlags(cmd, &flags)
	a.jsonFlag(cmd)
	return cmd
}

// foreground is one `dogged run`.
type foreground struct {
	*app
	project  *starter.Project
	batch    intake.Batch
	presence *worker.Presence
	follows  map[string]*flock.Flock
	// asking lets one approval at a time have the terminal.
	asking sync.Mutex
}

func (r *foreground) run(ctx context.Context) error {
	if err := r.project.Init(); err != nil {
		return err
	}
	r.presence = &worker.Presence{Project: r.project, Options: worker.Options{Mode: workspace.ModeRun, Console: r.console()}}
	r.follows = map[string]*flock.Flock{}
	tasks, err := r.work(ctx)
	r.leave(ctx)
	if ctx.Err() != nil {
		return exitStatus(exitFailure)
	}
	if err != nil {
		return err
	}
	for _, t := range tasks {
		if err := r.summarise(t.ID); err != nil {
			return err
		}
	}
	return statusOf(tasks)
}

func (r *foreground) work(ctx context.Context) ([]ledger.Task, error) {
	if err := r.mark(ctx); err != nil {
		return nil, err
	}
	past, err := r.introduce()
	if err != nil {
		return nil, err
	}
	named := make(chan struct{})
	go func() { // a large checkout takes a while to list, and the task need not wait for that
		defer close(named)
		r.nameSurprises(ctx, r.project, r.batch)
	}()
	err = r.presence.Do(ctx, func(s *starter.Starter, mode workspace.Mode) error {
		return s.Submit(ctx, r.batch, starter.Launch{Foreground: mode != workspace.ModeUp && len(r.batch.IDs) == 1})
	})
	if <-named; err != nil {
		return nil, err
	}

	keeping, stopKeeping := context.WithCancel(ctx)
	keeper, ctx := errgroup.WithContext(keeping)
	keeper.Go(func() error { return r.presence.Keep(ctx) })
	keeper.Go(func() error { return r.tellLongRuns(ctx) })
	tasks := make([]ledger.Task, len(r.batch.IDs))
	followers, following := errgroup.WithContext(ctx)
	for i, id := range r.batch.IDs {
		followers.Go(func() (err error) {
			tasks[i], err = r.follow(following, id, past[id])
			return err
		})
	}
	err = followers.Wait()
	stopKeeping()
	if keepErr := keeper.Wait(); keepErr != nil {
		return nil, keepErr
	}
	return tasks, err
}

// mark tells whichever process hosts the workspace that the tasks, and those that they come after,
// are wanted now.
func (r *foreground) mark(ctx context.Context) error {
	ids := slices.Clone(r.batch.IDs)
	for _, t := range r.batch.New {
		ids = append(ids, t.Spec.After...)
	}
	for ; len(ids) > 0; ids = ids[1:] {
		if r.follows[ids[0]] != nil {
			continue
		}
		lock, err := r.project.Workspace.Follow(ctx, ids[0])
		if err != nil {
			return err
		}
		r.follows[ids[0]] = lock
		before, err := r.project.Ledger.Predecessors(ids[0])
		if err != nil {
			return err
		}
		for _, t := range before {
			ids = append(ids, t.ID)
		}
	}
	return nil
}

// follow tells a task's events, but for those told already, until it ends or is left parked.
func (r *foreground) follow(ctx context.Context, id string, told int) (ledger.Task, error) {
	tell := func(event task.Event) {
		told++
		r.tell(event, len(r.batch.IDs) > 1)
	}
	for {
		t, err := r.project.Follow(ctx, id, told, tell)
		if err != nil || t.Phase != policy.Parked || r.scripted || !isTerminal(os.Stdin) || !isTerminal(r.err.File) {
			return t, err
		}
		if answered, err := r.askInPlace(ctx, id); err != nil || !answered {
			return t, err
		}
	}
}

// leave ends this run's part. After Ctrl-C its agents stop, unless `dogged up` has them. The agents
// of another `dogged run` go on, for that one to take up.
func (r *foreground) leave(ctx context.Context) {
	for _, lock := range r.follows {
		_ = lock.Close() // it would end with the process anyway
	}
	r.presence.Leave(worker.ErrHandover)
	if ctx.Err() == nil {
		return
	}
	ws := r.project.Workspace
	if ws.UpClaimed() {
		r.err.line("\nNo longer following. `dogged up` goes on with the work; `dogged cancel %s` ends it.", r.batch.IDs[0])
		return
	}
	var err error
	for id := range r.follows {
		if !ws.Followed(id) {
			err = errors.Join(err, proc.Interrupt(ws.Artifacts(id)))
		}
	}
	if err != nil {
		r.err.line("%s %s", r.err.bad("Could not stop an agent:"), err)
	}
	r.err.line("\nStopped. The same command, or `dogged up`, resumes the work.")
}

func (r *foreground) summarise(id string) error {
	detail, err := r.project.Detail(id)
	if err != nil {
		return err
	}
	if r.json {
		return printJSON(r.out, detail)
	}
	r.out.line("")
	r.printVerdict(detail)
	if detail.Phase == policy.Ended {
		r.out.line("  Result: %s", filepath.Join(workspace.EvidenceRef(id, ""), export.ResultFile))
		err = r.printFailing(r.project, id)
	}
	r.printNext(detail.Next)
	return err
}
