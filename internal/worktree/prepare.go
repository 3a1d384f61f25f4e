package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Plan says what a task's worktree starts with.
type Plan struct {
	TaskID string
	Dir    string   // an absolute path outside the checkout
	Base   string   // a commit, or as for Resolve
	After  []string // commits merged onto Base, in order
	Copy   []string // untracked files, folders or globs of the checkout; never committed
}

// Prepare returns a task's worktree. It reopens the one that is there, which is
// safe while an agent runs in it, or makes it from the task's branch, or makes
// the branch too. A conflict among p.After is a *ConflictError and leaves no branch.
func (r *Repo) Prepare(ctx context.Context, p Plan) (*Worktree, error) {
	if err := checkTaskID(p.TaskID); err != nil {
		return nil, err
	}
	w, err := r.worktree(p.TaskID, p.Dir)
	if err != nil {
		return nil, err
	}
	err = w.locked(ctx, func() error {
		if w.state.Ready && w.ownsDir() {
			return w.reopen(ctx)
		}
		return w.createForTask(ctx, p)
	})
	if err != nil {
		return nil, fmt.Errorf("prepare the worktree of %s: %w", p.TaskID, err)
	}
	return w, nil
}

// ownsDir reports whether Dir holds this worktree, perhaps moved there from elsewhere.
func (w *Worktree) ownsDir() bool {
	if w.state.Dir == "" || !isDir(w.Dir) {
		return false
	}
	if strings.HasSuffix(readRegular(filepath.Join(w.Dir, ".git")), "/worktrees/"+w.name()+"\n") {
		return true
	}
	return w.state.Dir == w.Dir && !isVacant(w.Dir)
}

// isVacant reports whether dir is missing or an empty folder.
func isVacant(dir string) bool {
	if !isDir(dir) {
		return !exists(dir)
	}
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

func (w *Worktree) reopen(ctx context.Context) error {
	if err := w.recover(ctx); err != nil {
		return err
	}
	if w.state.Dir != w.Dir {
		// What setup made may hold the old path, so it runs again. Staging first
		// keeps uncommitted work from being taken for setup's.
		if err := w.stage(ctx); err != nil {
			return err
		}
		w.state.Dir, w.state.SetUp = w.Dir, false
		if err := w.save(); err != nil {
			return err
		}
	}
	return w.link()
}

func (w *Worktree) createForTask(ctx context.Context, p Plan) error {
	if err := errors.Join(checkCopy(p.Copy), w.claimDir()); err != nil {
		return err
	}
	if readRegular(filepath.Join(w.repo.gitDir, "HEAD")) == w.publicHead() {
		return fmt.Errorf("%s is checked out in %s: switch to another branch there", Branch(p.TaskID), w.repo.Root)
	}
	start, tip, err := w.repo.taskRange(ctx, p.TaskID)
	if errors.Is(err, ErrNoBranch) {
		start, err = w.startBranch(ctx, p)
		tip = start
	}
	if err != nil {
		return err
	}
	return w.create(ctx, start, tip, p.Copy)
}

// claimDir makes sure that Dir is Dogged's to fill.
func (w *Worktree) claimDir() error {
	if !isVacant(w.Dir) && !w.ownsDir() {
		return fmt.Errorf("%s is in the way of the worktree: move or remove it", w.Dir)
	}
	return w.makePrivate()
}

func (w *Worktree) startBranch(ctx context.Context, p Plan) (string, error) {
	var err error
	start := p.Base
	if isObjectID(start) {
		_, err = w.repo.readCommit(ctx, start) // no branch may name a commit that is gone
	} else {
		start, err = w.repo.Resolve(ctx, start)
	}
	if err != nil {
		return "", err
	}
	for _, after := range p.After {
		if after, err = w.repo.Resolve(ctx, after); err != nil {
			return "", err
		}
		if start, err = w.join(ctx, start, after); err != nil {
			return "", err
		}
	}
	return start, w.repo.createBranch(ctx, p.TaskID, start)
}

// create fills a claimed Dir with the files of tip. Until the last step the
// state says that the folder is half made, so a repeat starts afresh.
func (w *Worktree) create(ctx context.Context, start, tip string, copies []string) error {
	w.state = state{Dir: w.Dir, Excluded: w.state.Excluded}
	if err := w.save(); err != nil {
		return err
	}
	if err := errors.Join(removeAll(w.Dir), removeAll(w.public()), removeAll(w.private("index"))); err != nil {
		return err
	}
	if err := os.MkdirAll(w.Dir, 0o777); err != nil {
		return err
	}
	err := together(
		func() error { return w.git.run(ctx, "read-tree", "--reset", "-u", tip) },
		func() error {
			info, err := w.repo.readCommit(ctx, start)
			w.state.Start = info.Snapshot
			return errors.Join(err, w.installGuards(ctx))
		},
	)
	if err != nil {
		return err
	}
	copied, err := copyUntracked(w.repo.Root, w.Dir, copies)
	if err != nil {
		return err
	}
	if err := errors.Join(w.exclude(copied), w.link()); err != nil {
		return err
	}
	w.state.Ready = true
	err = w.save()
	w.settle()
	return err
}
