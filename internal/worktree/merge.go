package worktree

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Merge asks for a task's work to become one commit on the user's branch.
type Merge struct {
	TaskID     string
	Message    string
	ScratchDir string   // missing or empty: becomes the worktree of the merged result, and is removed
	Copy       []string // as in Plan
	// Verify judges the merged result. What it changes there is not committed.
	Verify func(context.Context, *Worktree) error
}

// Merge makes one commit on the user's current branch, as the user and with
// their hooks and signing, and returns it. Their uncommitted edits stay as they
// are. It changes nothing if Verify or a hook fails, or on ErrConflict,
// ErrOverlap, ErrHeadMoved or ErrNothingToMerge. Merges run one at a time.
func (r *Repo) Merge(ctx context.Context, m Merge) (commit string, err error) {
	_, tip, err := r.taskRange(ctx, m.TaskID)
	if err := errors.Join(err, checkCopy(m.Copy)); err != nil {
		return "", err
	}
	scratch, err := r.worktree("", m.ScratchDir)
	if err != nil {
		return "", err
	}
	err = r.withMergeLock(ctx, func() error {
		if commit, err = r.finishLanding(ctx); err != nil || r.merged(ctx, commit) == tip {
			return err
		}
		if err := scratch.locked(ctx, scratch.claimScratch); err != nil {
			return err
		}
		// What cannot be removed now, the next merge removes.
		defer scratch.locked(context.WithoutCancel(ctx), scratch.remove) //nolint:errcheck // See above.
		commit, err = r.merge(ctx, m, tip, scratch)
		return err
	})
	if err != nil {
		return "", err
	}
	return commit, nil
}

// claimScratch also clears away the scratch worktree of a merge that crashed.
func (w *Worktree) claimScratch() error {
	if w.state.Dir != "" && w.state.Dir != w.Dir {
		old := *w
		if old.Dir = w.state.Dir; old.ownsDir() {
			if err := removeAll(old.Dir); err != nil {
				return err
			}
		}
	}
	return w.claimDir()
}

func (r *Repo) merge(ctx context.Context, m Merge, tip string, scratch *Worktree) (string, error) {
	at, err := r.position(ctx)
	if err != nil {
		return "", err
	}
	var changes []diffEntry
	err = scratch.locked(ctx, func() error {
		result, err := scratch.mergedResult(ctx, at.commit, tip)
		if err != nil {
			return err
		}
		if changes, err = r.git.diff(ctx, "diff-tree", "-r", at.commit, result); err != nil {
			return err
		}
		if len(changes) == 0 {
			return ErrNothingToMerge
		}
		if err := r.checkOverlap(ctx, changes); err != nil {
			return err
		}
		return scratch.create(ctx, result, result, m.Copy)
	})
	if err != nil {
		return "", err
	}
	if m.Verify != nil {
		if err := m.Verify(ctx, scratch); err != nil {
			return "", err
		}
	}
	// The user may have gone on working while the checks ran.
	if err := errors.Join(scratch.Tidy(ctx), r.checkOverlap(ctx, changes)); err != nil {
		return "", err
	}
	return r.land(ctx, scratch, at, withTrailer(m.Message, mergedTrailer, tip))
}

func (w *Worktree) mergedResult(ctx context.Context, head, tip string) (string, error) {
	tree, conflicts, err := w.mergeTrees(ctx, head, tip)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", &ConflictError{Paths: conflicts}
	}
	result, err := w.repo.commitTree(tree, "Merged result", head)
	return result.Commit, err
}

// checkOverlap refuses changes that would touch anything the user has not committed.
func (r *Repo) checkOverlap(ctx context.Context, changes []diffEntry) error {
	uncommitted, err := r.Uncommitted(ctx)
	if err != nil {
		return err
	}
	changed, folders := pathSet{}, pathSet{}
	for _, change := range changes {
		changed[change.Path] = true
		for p := range lineage(path.Dir(change.Path)) {
			folders[p] = true
		}
	}
	overlap := slices.DeleteFunc(uncommitted, func(name string) bool {
		return !changed.covers(name) && !folders[strings.TrimSuffix(name, "/")]
	})
	// Git itself overwrites ignored files without a word.
	for _, change := range changes {
		if change.Status == Added && !folders[change.Path] && exists(filepath.Join(r.Root, change.Path)) {
			overlap = append(overlap, change.Path)
		}
	}
	for name := range folders {
		if full := filepath.Join(r.Root, name); !changed[name] && exists(full) && !isDir(full) {
			overlap = append(overlap, name)
		}
	}
	if len(overlap) > 0 {
		return fmt.Errorf("%w: %s", ErrOverlap, namePaths(sortedSet(overlap)))
	}
	return nil
}
