package cli

import (
	"context"
	"log/slog"
	"time"
)

// console shows a host's own trouble on stderr.
type console struct{ err *printer }

func (a *app) console() slog.Handler { return console{a.err} }

func (console) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (c console) WithAttrs([]slog.Attr) slog.Handler             { return c }
func (c console) WithGroup(string) slog.Handler                  { return c }

func (c console) Handle(_ context.Context, record slog.Record) error {
	text := record.Message
	record.Attrs(func(attr slog.Attr) bool {
		text += ": " + attr.Value.String()
		return true
	})
	c.err.line("%s %s", c.err.dim(record.Time.Format(time.TimeOnly)), c.err.bad(text))
	return nil
}
