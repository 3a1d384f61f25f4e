package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"dogged/internal/poll"
)

const (
	branchPrefix = "dogged/"
	branchRefs   = "refs/heads/" + branchPrefix

	// staleLockAge is far longer than any live git holds the lock of a ref.
	staleLockAge = 2 * time.Second
)

var (
	objectID     = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	notInRefName = regexp.MustCompile(`^$|^\.|\.$|\.lock$|\.\.|@\{|[\x00-\x20\x7f~^:?*\[\\/]`)
)

// Branch returns the name of a task's branch.
func Branch(taskID string) string { return branchPrefix + taskID }

func branchRef(taskID string) string { return branchRefs + taskID }

// startRef holds what a task started from, and marks its branch as Dogged's.
func startRef(taskID string) string { return "refs/dogged/start/" + taskID }

func isObjectID(s string) bool { return objectID.MatchString(s) }

func checkTaskID(taskID string) error {
	if notInRefName.MatchString(taskID) {
		return fmt.Errorf("the task id %q cannot be part of a branch name", taskID)
	}
	return nil
}

// Tip returns the commit of a task's branch, or "" if there is no such branch.
func (r *Repo) Tip(ctx context.Context, taskID string) (string, error) {
	if err := checkTaskID(taskID); err != nil {
		return "", err
	}
	return r.readRef(ctx, branchRef(taskID))
}

// TaskBranches returns the task ids that already have a branch.
func (r *Repo) TaskBranches(ctx context.Context) ([]string, error) {
	out, err := r.git.text(ctx, "for-each-ref", "--format=%(refname:lstrip=3)", branchRefs)
	return strings.Fields(out), err
}

// taskRange returns the two ends of a task's work.
func (r *Repo) taskRange(ctx context.Context, taskID string) (start, tip string, err error) {
	if tip, err = r.Tip(ctx, taskID); err != nil {
		return "", "", err
	}
	if tip == "" {
		return "", "", fmt.Errorf("%w: %s", ErrNoBranch, Branch(taskID))
	}
	if start, err = r.readRef(ctx, startRef(taskID)); err == nil && start == "" {
		err = fmt.Errorf("the branch %s was not made by Dogged: rename it, or choose another task id", Branch(taskID))
	}
	return start, tip, err
}

// readRef returns a ref's commit, or "". Only a packed ref costs a git call.
func (r *Repo) readRef(ctx context.Context, ref string) (string, error) {
	if commit := strings.TrimSpace(readRegular(filepath.Join(r.CommonDir, ref))); isObjectID(commit) {
		return commit, nil
	}
	if !exists(filepath.Join(r.CommonDir, "packed-refs")) {
		return "", nil
	}
	return r.lookUp(ctx, ref)
}

// writeRef moves one of Dogged's refs by git's own protocol: fill a lock file,
// then rename it. That saves a git call in every iteration, and follows no
// link that an agent may have put in the ref's place.
func (r *Repo) writeRef(ctx context.Context, ref, commit string) error {
	path := filepath.Join(r.CommonDir, ref)
	if err := r.clearRefLock(ctx, ref); err != nil {
		return err
	}
	file, err := createNew(os.MkdirAll, os.OpenFile, path+".lock", 0o666)
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op == "open" && errors.Is(err, fs.ErrExist) { // `git gc` has taken the lock since
		return r.writeRef(ctx, ref, commit)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(commit + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

// clearRefLock waits for the lock of one of Dogged's refs to go, since the
// user's `git gc` may hold it for a moment, and removes it if it stays.
func (r *Repo) clearRefLock(ctx context.Context, ref string) error {
	path := filepath.Join(r.CommonDir, ref) + ".lock"
	began := time.Now()
	return poll.Until(ctx, lockPoll, func() (bool, error) {
		info, err := os.Lstat(path)
		if err != nil {
			return true, nil //nolint:nilerr // No lock; any other fault shows when the ref is written.
		}
		if max(time.Since(info.ModTime()), time.Since(began)) < staleLockAge {
			return false, nil
		}
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return true, err
		}
		return true, nil
	})
}

// createBranch makes a task's start ref and then its branch, which must not exist.
func (r *Repo) createBranch(ctx context.Context, taskID, commit string) error {
	if folder := strings.TrimSuffix(branchRefs, "/"); !isDir(filepath.Join(r.CommonDir, folder)) {
		if commit, _ := r.readRef(ctx, folder); commit != "" {
			return errors.New("a branch named dogged is in the way of all tasks' branches: rename it")
		}
	}
	if err := r.writeRef(ctx, startRef(taskID), commit); err != nil {
		return err
	}
	return r.writeRef(ctx, branchRef(taskID), commit)
}
