package server

import (
	"context"
	"io"
	"log/slog"
	"sync"

	"go.temporal.io/server/common/log/tag"
)

// errorLogger writes Temporal's errors and drops the rest. Unlike Temporal's
// own logger it never ends the process, which has agents to look after.
type errorLogger struct {
	mu  sync.Mutex
	out *slog.Logger
}

func newLogger(w io.Writer) *errorLogger {
	if w == nil {
		w = io.Discard
	}
	return &errorLogger{out: slog.New(slog.NewTextHandler(w, nil))}
}

// mute ends all writing. A stopping server reports each call that it cuts off
// as an error, some after it has stopped.
func (l *errorLogger) mute() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.out = slog.New(slog.DiscardHandler)
	return nil
}

func (*errorLogger) Debug(string, ...tag.Tag) {}
func (*errorLogger) Info(string, ...tag.Tag)  {}
func (*errorLogger) Warn(string, ...tag.Tag)  {}

func (l *errorLogger) Error(message string, tags ...tag.Tag) {
	attrs := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attrs[i] = slog.Any(t.Key(), t.Value())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.out.LogAttrs(context.Background(), slog.LevelError, message, attrs...)
}

func (l *errorLogger) DPanic(message string, tags ...tag.Tag) { l.Error(message, tags...) }
func (l *errorLogger) Panic(message string, tags ...tag.Tag)  { l.Error(message, tags...) }
func (l *errorLogger) Fatal(message string, tags ...tag.Tag)  { l.Error(message, tags...) }
