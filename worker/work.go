package worker

import (
	"fmt"
	"path/filepath"

	"go.temporal.io/sdk/worker"

	"dogged/activities"
	"dogged/internal/admission"
	"dogged/internal/export"
	"dogged/internal/guidance"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/workbench"
	"dogged/internal/workspace"
	"dogged/workflows"
)

func (h *Host) work() error {
	shop := workbench.Shop{Workspace: h.Workspace, Repo: h.Repo, Pool: proc.NewPool(), Config: h.Config}
	h.onStop(shop.Pool.Close)
	steward := &steward{Host: h, nudged: make(chan struct{}, 1)}
	gate, err := admission.Open(admission.Options{
		Ledger: h.Ledger, Config: h.Config, Serves: h.serves, Outlived: h.outlived, Freed: steward.nudge,
		Guidance: guidance.Of(h.Workspace).Text, NoLaneAgents: h.noAgents && h.Info.Mode == workspace.ModeUp,
	})
	if err != nil {
		return err
	}
	flights := activities.NewFlights(h.life, h.Client, homeHost)
	steward.Records = &activities.Records{
		Shop: shop, Ledger: h.Ledger, Gate: gate, Flights: flights, Log: h.Log, Searchable: h.searchable,
		Exporter: &export.Exporter{Workspace: h.Workspace, Ledger: h.Ledger, Config: h.Config},
	}
	h.onStop(steward.export)

	concurrency := h.Config.Current().Concurrency
	options, err := workerOptions(concurrency)
	if err != nil {
		return err
	}
	options.LocalActivityWorkerOnly = h.noAgents
	w := worker.New(h.Client, workflows.TaskQueue, options)
	w.RegisterWorkflow(workflows.Task)
	w.RegisterWorkflow(workflows.Repair)
	w.RegisterWorkflow(workflows.Errand)
	w.RegisterWorkflow(workflows.FallbackDispatcher)
	w.RegisterActivity(steward.Records)
	agents := &activities.Agents{Shop: shop, Gate: gate, Flights: flights, Host: homeHost, Slots: concurrency, Log: h.Log}
	w.RegisterActivity(agents)
	if err := w.Start(); err != nil {
		return fmt.Errorf("start the worker: %w", err)
	}
	h.onStop(w.Stop)
	steward.workLanes(&activities.Lanes{Agents: agents, Ledger: h.Ledger, HomeGate: gate})
	return steward.start()
}

// serves says whether this host runs a task's agents: `dogged run` must not start, and then
// abandon, work that nobody waits for.
func (h *Host) serves(taskID string) bool {
	return h.Info.Mode == workspace.ModeUp || h.Workspace.Followed(taskID)
}

func (h *Host) outlived(run task.Run) bool {
	return run.Host != homeHost || proc.Started(filepath.Join(h.Workspace.Artifacts(run.TaskID), run.Key))
}
