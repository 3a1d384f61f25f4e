package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Checkpoint asks for the commit that ends an iteration.
type Checkpoint struct {
	Previous Snapshot // the checkpoint before this one, or Start
	Message  string
	Protect  []string // globs whose files must stay as in Start
	// Resumed says that no agent has run since an earlier try at this
	// checkpoint. If that try made its commit, whatever has changed since is
	// a by-product of the checks, and is discarded.
	Resumed bool
}

// Checkpointed is the commit that ended an iteration.
type Checkpointed struct {
	Snapshot
	Undone []string // protected paths that were put back
}

// Checkpoint undoes changes to protected files and commits the worktree, changed
// or not. Whatever the agent did with git, the task's branch then holds the
// worktree's content and descends from c.Previous. A repeat with the same
// Previous and Message adds no second commit.
func (w *Worktree) Checkpoint(ctx context.Context, c Checkpoint) (done Checkpointed, err error) {
	protect, err := newProtection(c.Protect)
	if err != nil {
		return done, err
	}
	if !isObjectID(c.Previous.Commit) {
		return done, fmt.Errorf("checkpoint: the previous checkpoint, %q, is not a commit", c.Previous.Commit)
	}
	err = w.change(ctx, func() error {
		done, err = w.checkpoint(ctx, c, protect)
		return err
	})
	return done, err
}

func (w *Worktree) checkpoint(ctx context.Context, c Checkpoint, protect protection) (Checkpointed, error) {
	message := withTrailer(c.Message, previousTrailer, c.Previous.Commit)
	since, err := w.commitsSince(ctx, c.Previous.Commit, message)
	if err != nil {
		return Checkpointed{}, err
	}
	earlier := since.earlierTry
	if c.Resumed && earlier.Commit != "" {
		if err := w.resetFiles(ctx, earlier.Commit); err != nil {
			return Checkpointed{}, err
		}
	}
	tree, undo, err := w.stageProtected(ctx, since.paths, protect)
	if err != nil {
		return Checkpointed{}, err
	}
	done := Checkpointed{earlier.Snapshot, sortedSet(earlier.paths(undoneTrailer), undo.remove, undo.restore)}
	if tree != earlier.Tree {
		if done.Snapshot, err = w.repo.commitTree(ctx, tree, message+pathTrailers(undoneTrailer, done.Undone), since.parent); err != nil {
			return Checkpointed{}, err
		}
	}
	// The files are put back only once the commit has a record of them.
	if err := together(func() error { return w.setBranch(ctx, done.Commit) }, w.publish); err != nil {
		return Checkpointed{}, err
	}
	return done, errors.Join(w.removeFiles(undo.remove), w.checkOut(ctx, undo.restore))
}

// history is what a branch has gained since the previous checkpoint.
type history struct {
	parent     string     // the commit to build on
	paths      []string   // what the agent's own commits touched, so that an ignored file that it added stays in
	earlierTry commitInfo // this same checkpoint, made before a crash
}

// commitsSince keeps the agent's own commits if they build on previous and hold
// no excluded file. Otherwise only their content goes into the checkpoint.
func (w *Worktree) commitsSince(ctx context.Context, previous, message string) (history, error) {
	h := history{parent: previous}
	tip, err := w.repo.Tip(ctx, w.taskID)
	if err != nil || tip == "" || tip == previous {
		return h, err
	}
	if descends, err := w.repo.isAncestor(ctx, previous, tip); err != nil || !descends {
		return h, err
	}
	info, err := w.repo.readCommit(ctx, tip)
	if err != nil {
		return h, err
	}
	parent := tip
	if strings.HasPrefix(info.message, message) && len(info.parents) == 1 {
		h.earlierTry, parent = info, info.parents[0]
	}
	commits, err := w.repo.git.text(ctx, "rev-list", previous+".."+tip)
	if err != nil {
		return h, err
	}
	touched, err := w.repo.git.input(commits+"\n").list(ctx,
		"diff-tree", "--stdin", "--no-commit-id", "-r", "-m", "--root", "--name-only", "-z")
	if h.paths = slices.DeleteFunc(slices.Clone(touched), newPathSet(w.state.Excluded).covers); len(h.paths) < len(touched) {
		return history{parent: previous, paths: h.paths}, err
	}
	h.parent = parent
	return h, err
}

// Tidy returns the worktree to its checkpoint, so that what the checks left
// never counts as an agent's work. Ignored and excluded files stay.
func (w *Worktree) Tidy(ctx context.Context) error {
	return w.change(ctx, func() error {
		changed, err := w.clean(ctx)
		if err != nil {
			return err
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
