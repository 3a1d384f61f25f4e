package worker

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"os"
	"sync"

	"dogged/internal/workspace"
)

// maxLogBytes is the size at which dogged.log becomes dogged.log.1, replacing the one before.
const maxLogBytes = 10 << 20

// logs are where a long-running process reports trouble.
type logs struct {
	file io.WriteCloser
	// temporal goes to the file alone, and own also to the console, if there is one.
	temporal, own *slog.Logger
}

func openLogs(ws *workspace.Workspace, console slog.Handler) (logs, error) {
	file := &rotatingFile{path: ws.LogPath(), limit: maxLogBytes}
	toFile := slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelWarn})
	l := logs{file: file, temporal: slog.New(toFile), own: slog.New(toFile)}
	if console != nil {
		l.own = slog.New(slog.NewMultiHandler(toFile, console))
	}
	return l, file.open()
}

func (l logs) close() { _ = l.file.Close() }

type rotatingFile struct {
	path  string
	limit int64

	mu   sync.Mutex
	file *os.File
}

func (r *rotatingFile) open() (err error) {
	r.file, err = os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	return err
}

func (r *rotatingFile) Write(p []byte) (int, error) {
	// Temporal reports as an error each poll that a clean stop cuts off.
	if bytes.Contains(p, []byte(context.Canceled.Error())) {
		return len(p), nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// Stat fails after an open that failed, as on a full disk, which is then tried again.
	if info, err := r.file.Stat(); err != nil || info.Size() >= r.limit {
		if r.file.Close() == nil {
			_ = os.Rename(r.path, r.path+".1") // if not, the log grows on
		}
		if err := r.open(); err != nil {
			return 0, err
		}
	}
	return r.file.Write(p)
}

func (r *rotatingFile) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.file.Close()
}
