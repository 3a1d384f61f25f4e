package worktree

import (
	"context"
	"errors"
	"fmt"
)

// RemoveWorktree removes a task's worktree and keeps its branch. It returns
// ErrUncommitted if the worktree holds work that the branch lacks.
func (r *Repo) RemoveWorktree(ctx context.Context, taskID, dir string) error {
	if err := checkTaskID(taskID); err != nil {
		return err
	}
	w, err := r.worktree(taskID, dir)
	if err != nil {
		return err
	}
	return w.locked(ctx, func() error {
		switch {
		case w.ownsDir() && w.state.Ready:
			if err := w.checkCommitted(ctx); err != nil {
				return err
			}
		case w.ownsDir():
		case !isVacant(w.Dir):
			return fmt.Errorf("%s is not the worktree of %s, and was left alone", w.Dir, taskID)
		case w.state.Dir != w.Dir && exists(w.state.Dir):
			return fmt.Errorf("the worktree of %s is in %s, not %s", taskID, w.state.Dir, w.Dir)
		}
		return w.remove()
	})
}

func (w *Worktree) checkCommitted(ctx context.Context) error {
	if err := w.recover(ctx); err != nil {
		return err
	}
	tree, err := w.currentTree(ctx)
	if err != nil {
		return err
	}
	head, err := w.Head(ctx)
	if errors.Is(err, ErrNoBranch) || err == nil && head.Tree != tree {
		return fmt.Errorf("%w: %s", ErrUncommitted, w.Dir)
	}
	return err
}

// remove takes the state away last, as it is the proof that Dir is Dogged's.
func (w *Worktree) remove() error {
	if w.state.Ready {
		w.state.Ready, w.state.Dir = false, w.Dir
		if err := w.save(); err != nil {
			return err
		}
	}
	if err := errors.Join(removeAll(w.Dir), removeAll(w.public())); err != nil {
		return err
	}
	return removeAll(w.private())
}
