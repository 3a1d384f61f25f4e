package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"dogged/activities"
	"dogged/internal/admission"
	"dogged/internal/config"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/workbench"
	"dogged/internal/workspace"
	"dogged/starter"
	"dogged/workflows"
)

// Join works for a home on another machine until ctx ends: it runs agents and checks, and nothing
// else. It calls ready with its name once it takes work.
func Join(ctx context.Context, project *starter.Project, console slog.Handler, ready func(name string)) error {
	cfg, ws := project.Config.Current(), project.Workspace
	if cfg.Temporal.Address == "" || cfg.Remote == "" {
		return starter.InputError{Err: errors.New("a worker needs `temporal.address` and `remote` in " + config.FileName + ", the same as its home's")}
	}
	if err := errors.Join(project.Repo.Remote(cfg.Remote).Check(ctx), ws.Init()); err != nil {
		return err
	}
	lock, err := ws.ClaimWorker()
	if err != nil {
		return err
	}
	if lock == nil || ws.Hosted() {
		return errors.New("Dogged is running in this folder already: give each worker a clone of its own") //nolint:staticcheck // a name
	}
	defer lock.Close()
	logs, err := openLogs(ws, console)
	if err != nil {
		return err
	}
	defer logs.close()

	machine, _ := os.Hostname() // the id alone tells workers apart
	name := policy.Slug(machine + " " + ws.ID[:6])
	service, err := project.Service(workspace.Host{})
	if err != nil {
		return err
	}
	c, err := service.Dial(ctx, name, logs.temporal)
	if err != nil {
		return err
	}
	defer c.Close()

	options, err := workerOptions(cfg.Concurrency)
	if err != nil {
		return err
	}
	options.DisableWorkflowWorker = true
	shop := workbench.Shop{Workspace: ws, Repo: project.Repo, Pool: proc.NewPool(), Config: project.Config}
	defer shop.Pool.Close()
	w := worker.New(c, workflows.TaskQueue, options)
	w.RegisterActivity(&activities.Agents{
		Shop: shop, Gate: errands{c}, Home: errands{c}, Flights: activities.NewFlights(ctx, c, name),
		Host: name, Slots: cfg.Concurrency, Log: logs.own,
	})
	if err := w.Start(); err != nil {
		return fmt.Errorf("start the worker: %w", err)
	}
	defer w.Stop()
	ready(name)
	<-ctx.Done()
	return nil
}

// errands is the home, as another machine reaches it.
type errands struct{ client client.Client }

// releasePatience bounds the one errand that is sent even when the worker is stopping.
const releasePatience = 5 * time.Second

func (e errands) send(ctx context.Context, taskID string, errand activities.Errand) (grant admission.Grant, err error) {
	run, err := e.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: taskID + "/errand-" + rand.Text()[:10], TaskQueue: workflows.TaskQueue,
		WorkflowExecutionTimeout: workflows.ErrandTimeout, WorkflowTaskTimeout: workflows.CrashTimeout,
	}, workflows.Errand, errand)
	if err == nil {
		err = run.Get(ctx, &grant)
	}
	if err != nil {
		return grant, fmt.Errorf("%w: %s", activities.ErrHome, err.Error())
	}
	return grant, nil
}

func (e errands) Admit(ctx context.Context, request admission.Request) (admission.Grant, error) {
	return e.send(ctx, request.TaskID, activities.Errand{Admit: &request})
}

func (e errands) EndRun(ctx context.Context, run task.Run) error {
	_, err := e.send(ctx, run.TaskID, activities.Errand{EndRun: &run})
	return err
}

func (e errands) Release(ctx context.Context, taskID, host string) error {
	ctx, cancel := context.WithTimeout(ctx, releasePatience)
	defer cancel()
	_, err := e.send(ctx, taskID, activities.Errand{Release: &activities.Lease{TaskID: taskID, Host: host}})
	return err
}

func (e errands) Share(ctx context.Context, taskID string, commits []string) error {
	_, err := e.send(ctx, taskID, activities.Errand{Share: commits})
	return err
}
