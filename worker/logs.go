package worker

import (
	"bytes"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"dogged/internal/workspace"
)

// logs are where a long-running process reports trouble.
type logs struct {
	file *logFile
	// temporal goes to the file alone, and own also to the console, if there is one.
	temporal, own *slog.Logger
}

func openLogs(ws *workspace.Workspace, console slog.Handler) (logs, error) {
	file := &logFile{workspace: ws}
	toFile := slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelWarn})
	l := logs{file: file, temporal: slog.New(toFile), own: slog.New(toFile)}
	if console != nil {
		l.own = slog.New(slog.NewMultiHandler(toFile, console))
	}
	return l, ws.AppendLog(nil)
}

func (l logs) close() { l.file.closed.Store(true) }

type logFile struct {
	workspace *workspace.Workspace
	closed    atomic.Bool
	writing   sync.Mutex
}

func (f *logFile) Write(p []byte) (int, error) {
	// Temporal reports as an error each poll that a clean stop cuts off.
	if f.closed.Load() || bytes.Contains(p, []byte(context.Canceled.Error())) {
		return len(p), nil
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	if err := f.workspace.AppendLog(p); err != nil {
		return 0, err
	}
	return len(p), nil
}
