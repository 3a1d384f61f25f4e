package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Tidy returns the worktree to its checkpoint, so that what the checks left
// never counts as an agent's work. Ignored and excluded files stay.
func (w *Worktree) Tidy(ctx context.Context) error {
	return w.change(ctx, func() error {
		var changed bool
		if !w.untouched() {
			var err error
			if changed, err = w.clean(ctx); err != nil {
				return err
			}
		}
		if w.latest != "" {
			tip, err := w.repo.Tip(ctx, w.taskID)
			if err != nil {
				return err
			}
			if tip != w.latest {
				return errors.Join(w.setBranch(ctx, w.latest), w.publish())
			}
		}
		if changed {
			return w.publish()
		}
		return nil
	})
}

// clean makes the files match the private index, and reports whether they differed.
func (w *Worktree) clean(ctx context.Context) (changed bool, err error) {
	for {
		d, err := w.scan(ctx)
		if err != nil {
			return changed, err
		}
		tracked := slices.Concat(d.edited, d.deleted)
		// Other ignore rules mean other untracked files, so settle the rules first.
		if !changed && slices.ContainsFunc(tracked, isIgnoreFile) {
			d.untracked = nil
		}
		if err := errors.Join(w.removeFiles(d.untracked), w.checkOut(ctx, tracked)); err != nil {
			return changed, err
		}
		again := !changed && slices.ContainsFunc(slices.Concat(tracked, d.untracked), isIgnoreFile)
		changed = changed || len(tracked)+len(d.untracked) > 0
		if !again {
			return changed, nil
		}
	}
}

func isIgnoreFile(name string) bool { return strings.HasSuffix("/"+name, "/.gitignore") }
