package worker

import (
	"context"
	"fmt"
	"net/http"

	"dogged/internal/server"
	"dogged/starter"
	"dogged/workflows"
)

// connect starts the embedded Temporal server, unless an outside service is configured, and dials.
func (h *Host) connect(ctx context.Context, project *starter.Project, o Options) error {
	logs, err := openLogs(project.Workspace, o.Console)
	if err != nil {
		return err
	}
	h.onStop(logs.close)
	h.Log = logs.own

	cfg := project.Config.Current()
	if cfg.Temporal.Address == "" {
		embedded, err := server.Start(ctx, server.Options{
			Dir: project.Workspace.StateDir(), Secret: project.Workspace.Secret, Port: cfg.Ports.Temporal,
			Namespace: cfg.Temporal.Namespace, Keywords: workflows.Keywords(), Log: logs.file,
		})
		if err != nil {
			return fmt.Errorf("start the Temporal server: %w", err)
		}
		h.onStop(func() { h.report("stop the Temporal server", embedded.Stop()) })
		h.Info.Address, h.searchable = embedded.Address(), true
	}

	if h.Service, err = project.Service(h.Info); err != nil {
		return err
	}
	c, err := h.Service.Dial(ctx, homeHost, logs.temporal)
	if err != nil {
		return err
	}
	h.onStop(c.Close)
	h.Starter = &starter.Starter{Project: project, Client: c}
	if h.Info.Address == "" {
		return h.moveIn(ctx)
	}
	return nil
}

// TemporalUI returns the Temporal web UI for the host's service. It belongs behind login.Guard.
func (h *Host) TemporalUI() (http.Handler, error) {
	ui, stop, err := server.UI(server.UIOptions{
		Address: h.Service.Address, Namespace: h.Service.Namespace, TLS: h.Service.TLS, Headers: h.Service.Headers,
	})
	if err == nil {
		h.onStop(stop)
	}
	return ui, err
}
