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
		if done, err = w.checkpoint(ctx, c, protect); err == nil {
			w.settle()
		}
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
	if err := w.followTracking(ctx, c.Previous.Commit); err != nil {
		return Checkpointed{}, err
	}
	tree, undo, err := w.stageProtected(ctx, protect)
	if err != nil {
		return Checkpointed{}, err
	}
	done := Checkpointed{earlier.Snapshot, sortedSet(earlier.paths(undoneTrailer), undo.remove, undo.restore)}
	if tree != earlier.Tree {
		if done.Snapshot, err = w.repo.commitTree(tree, message+pathTrailers(undoneTrailer, done.Undone), since.parent); err != nil {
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
	if slices.ContainsFunc(touched, newPathSet(w.state.Excluded).covers) {
		return history{parent: previous}, err
	}
	h.parent = parent
	return h, err
}
