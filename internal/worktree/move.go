package worktree

import (
	"context"
	"errors"
	"strings"
)

// Restore goes back to an earlier checkpoint's content by a new commit, so that
// every checkpoint stays reachable. Uncommitted changes are discarded.
func (w *Worktree) Restore(ctx context.Context, to Snapshot, message string) (restored Snapshot, err error) {
	message = withTrailer(message, baseTrailer, to.Commit)
	err = w.change(ctx, func() error {
		head, err := w.head(ctx)
		if err != nil {
			return err
		}
		if restored = head.Snapshot; head.Tree != to.Tree || head.message != message {
			if restored, err = w.repo.commitTree(to.Tree, message, head.Commit); err != nil {
				return err
			}
		}
		return w.moveTo(ctx, restored.Commit, w.Start())
	})
	return restored, err
}

// Rebase merges base into the task's branch and moves Start up to it. Files that
// conflict are committed with their markers, for the agent to resolve.
// Uncommitted work is committed first. Head returns the new checkpoint.
func (w *Worktree) Rebase(ctx context.Context, base string) (conflicts []string, err error) {
	if base, err = w.repo.Resolve(ctx, base); err != nil {
		return nil, err
	}
	err = w.change(ctx, func() error {
		conflicts, err = w.rebase(ctx, base)
		return err
	})
	return conflicts, err
}

func (w *Worktree) rebase(ctx context.Context, base string) ([]string, error) {
	message := withTrailer("Merge the current base", baseTrailer, base)
	head, err := w.head(ctx)
	if err != nil || strings.HasPrefix(head.message, message) {
		return head.paths(conflictTrailer), err
	}
	if current, err := w.repo.isAncestor(ctx, base, w.Start().Commit); err != nil || current {
		return nil, err
	}
	work, err := w.commitLeftovers(ctx, head.Snapshot)
	if err != nil {
		return nil, err
	}
	start, err := w.rebasedStart(ctx, base)
	if err != nil {
		return nil, err
	}
	tree, conflicts, err := w.mergeTrees(ctx, start.Commit, work.Commit)
	if err != nil {
		return nil, err
	}
	merged, err := w.repo.commitTree(tree, message+pathTrailers(conflictTrailer, conflicts), work.Commit, start.Commit)
	if err != nil {
		return nil, err
	}
	return conflicts, w.moveTo(ctx, merged.Commit, start)
}

func (w *Worktree) commitLeftovers(ctx context.Context, head Snapshot) (Snapshot, error) {
	tree, err := w.currentTree(ctx)
	if err != nil || tree == head.Tree {
		return head, err
	}
	return w.repo.commitTree(tree, "Keep uncommitted work", head.Commit)
}

// rebasedStart is base with the unmerged work that the task came after, which
// is no more the task's own than it was. If they conflict, it is base alone.
func (w *Worktree) rebasedStart(ctx context.Context, base string) (Snapshot, error) {
	start, err := w.join(ctx, base, w.Start().Commit)
	if errors.Is(err, ErrConflict) {
		start = base
	} else if err != nil {
		return Snapshot{}, err
	}
	info, err := w.repo.readCommit(ctx, start)
	return info.Snapshot, err
}

// moveTo notes where the branch and files are going before it moves them, so
// that a half-finished move is never taken for an agent's work.
func (w *Worktree) moveTo(ctx context.Context, commit string, start Snapshot) error {
	w.state.Moving, w.state.Start = commit, start
	if err := w.save(); err != nil {
		return err
	}
	return w.finishMove(ctx)
}

func (w *Worktree) finishMove(ctx context.Context) error {
	if w.state.Moving == "" {
		return nil
	}
	err := errors.Join(
		w.setBranch(ctx, w.state.Moving),
		w.repo.writeRef(ctx, startRef(w.taskID), w.Start().Commit),
		w.resetFiles(ctx, w.state.Moving),
		w.publish(),
	)
	if err != nil {
		return err
	}
	w.state.Moving = ""
	return w.save()
}

func (w *Worktree) resetFiles(ctx context.Context, commit string) error {
	if err := w.git.run(ctx, "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	_, err := w.clean(ctx)
	return err
}
