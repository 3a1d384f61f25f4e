package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Landing is the only code that writes to the user's checkout. It commits first,
// from the scratch worktree, so that a hook which fails has nothing to undo.
// Then it brings the checkout's index and files up to that commit.

// position is where the user's HEAD is.
type position struct {
	head   string // the content of the file HEAD
	commit string // as from Resolve
}

func (r *Repo) withMergeLock(ctx context.Context, do func() error) error {
	return withFileLock(ctx, filepath.Join(r.CommonDir, "dogged", "merge.lock"), func(*os.File) error { return do() })
}

// landingFile holds the commit that the checkout was at, while a landing is under way.
func (r *Repo) landingFile() string { return filepath.Join(r.gitDir, "dogged-landing") }

// position fails if the user's git is in the middle of something.
func (r *Repo) position(ctx context.Context) (position, error) {
	for _, name := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if exists(filepath.Join(r.gitDir, name)) {
			return position{}, errors.New("a merge, rebase, cherry-pick or revert is under way in the checkout: finish or abort it first")
		}
	}
	commit, err := r.Resolve(ctx, "")
	return position{readRegular(filepath.Join(r.gitDir, "HEAD")), commit}, err
}

func (r *Repo) land(ctx context.Context, scratch *Worktree, at position, message string) (string, error) {
	hooks, err := r.userGit(r.Root).text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return "", err
	}
	if now, err := r.position(ctx); err != nil {
		return "", err
	} else if now != at {
		return "", ErrHeadMoved
	}
	if err := r.rehearse(ctx, scratch, at.commit); err != nil {
		return "", err
	}
	if err := ensureFile(r.landingFile(), at.commit); err != nil {
		return "", err
	}
	// The hooks are the checkout's, not any that the task wrote.
	output, commitErr := r.userGit(scratch.Dir).with("GIT_INDEX_FILE="+scratch.private("index")).input(message).text(ctx,
		"-c", "core.hooksPath="+hooks, "-c", "core.fsmonitor=", "-c", "core.sparseCheckout=false",
		"commit", "--quiet", "--cleanup=whitespace", "--file=-")
	commit, err := r.finishLanding(context.WithoutCancel(ctx))
	switch {
	case err != nil || commit != "":
		return commit, err
	case commitErr != nil:
		return "", fmt.Errorf("the commit failed, and nothing was changed: %s%w", output, commitErr)
	default:
		return "", errors.New("the merge was committed, but HEAD moved at the same moment: see `git log` and `git status`")
	}
}

// userGit is git as the user runs it, on the checkout's HEAD and the files in dir.
func (r *Repo) userGit(dir string) git {
	return git{program: r.git.program, env: userEnv(), foreground: true}.in(dir).with("GIT_DIR=" + r.gitDir)
}

// rehearse tries the update of the checkout on a copy of its index. That finds
// what `git status` hides, such as an edit to a file marked assume-unchanged.
func (r *Repo) rehearse(ctx context.Context, scratch *Worktree, from string) error {
	index, trial := filepath.Join(r.gitDir, "index"), scratch.private("trial-index")
	if exists(index + ".lock") {
		return fmt.Errorf("another git is at work in the checkout: wait for it or, if it crashed, remove %s.lock", index)
	}
	if exists(index) {
		if err := copyIndex(index, trial); err != nil {
			return err
		}
	}
	if err := updateCheckout(ctx, r.git.with("GIT_INDEX_FILE="+trial), "--dry-run", from, scratch.Start().Commit); err != nil {
		return fmt.Errorf("%w: %w", ErrOverlap, err)
	}
	return nil
}

// updateCheckout moves an index and its files between two commits, keeping uncommitted edits.
func updateCheckout(ctx context.Context, g git, args ...string) error {
	if err := g.run(ctx, "update-index", "-q", "--refresh"); err != nil && !answeredNo(err) {
		return err
	}
	return g.run(ctx, append([]string{"read-tree", "-m", "-u"}, args...)...)
}

// finishLanding updates the checkout if a landing, here or before a crash, got
// as far as its commit, and returns that commit.
func (r *Repo) finishLanding(ctx context.Context) (string, error) {
	from := readRegular(r.landingFile())
	if from == "" {
		return "", nil
	}
	commit, err := r.Resolve(ctx, "")
	if err != nil {
		return "", err
	}
	head, err := r.readCommit(ctx, commit)
	if err != nil {
		return "", err
	}
	if commit == from || len(head.parents) > 0 && head.parents[0] != from {
		return "", os.Remove(r.landingFile())
	}
	if err := updateCheckout(ctx, r.git, from, commit); err != nil {
		return "", fmt.Errorf("the merge is committed as %s, but the checkout's files are not updated yet; mend this and merge again: %w", commit, err)
	}
	return commit, os.Remove(r.landingFile())
}

// merged returns the checkpoint that a commit of Merge's holds, or "".
func (r *Repo) merged(ctx context.Context, commit string) string {
	if commit == "" {
		return ""
	}
	info, _ := r.readCommit(ctx, commit)
	_, rest, _ := strings.Cut(info.message, "\n"+mergedTrailer+": ")
	checkpoint, _, _ := strings.Cut(rest, "\n")
	return checkpoint
}
