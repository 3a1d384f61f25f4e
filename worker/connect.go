package worker

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"

	"dogged/internal/server"
	"dogged/starter"
	"dogged/workflows"
)

func (h *Host) connect(ctx context.Context, project *starter.Project, o Options) error {
	logFile, err := os.OpenFile(project.Workspace.LogPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	h.onStop(func() { _ = logFile.Close() })
	toFile := slog.NewTextHandler(logFile, &slog.HandlerOptions{Level: slog.LevelWarn})
	if h.Log = slog.New(toFile); o.Console != nil {
		h.Log = slog.New(slog.NewMultiHandler(toFile, o.Console))
	}

	cfg := project.Config.Current()
	embedded, err := server.Start(ctx, server.Options{
		Dir: project.Workspace.StateDir(), Secret: project.Workspace.Secret, Port: cfg.Ports.Temporal,
		Namespace: cfg.Temporal.Namespace, Keywords: workflows.Keywords(), Log: logFile,
	})
	if err != nil {
		return fmt.Errorf("start the Temporal server: %w", err)
	}
	h.onStop(func() { h.report("stop the Temporal server", embedded.Stop()) })
	h.Info.Address = embedded.Address()

	if h.Starter, err = project.Dial(ctx, h.Info, slog.New(toFile)); err != nil {
		return err
	}
	h.onStop(h.Client.Close)
	return nil
}

// TemporalUI returns the Temporal web UI for the host's service. It belongs behind login.Guard.
func (h *Host) TemporalUI() (http.Handler, error) {
	ui, stop, err := server.UI(server.UIOptions{
		Address: h.Info.Address, Namespace: h.Config.Current().Temporal.Namespace,
		Headers: map[string]string{"Authorization": h.Authorization()},
	})
	if err == nil {
		h.onStop(stop)
	}
	return ui, err
}
