package lanes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/workspace"
)

const (
	backupEvery  = 24 * time.Hour
	backupLayout = "ledger-20060102-150405.db"
	// abandonedAfter is the age from which nothing can still be using a temporary file.
	abandonedAfter = 24 * time.Hour
)

// The names of the temporary files that a crash can leave.
var (
	partialExport  = regexp.MustCompile(`^\..+\.(jsonl?|md)\.partial$`)
	partialBackup  = regexp.MustCompile(`^ledger-\d{8}-\d{6}\.db\.partial(-journal)?$`)
	browserProfile = regexp.MustCompile(`^dogged-browser-\d+$`)
)

// BackupsDir returns the folder of the ledger's backups.
func BackupsDir(ws *workspace.Workspace) string { return filepath.Join(ws.StateDir(), "backups") }

// untidy reports whether Cleanup has work. A worktree that the last one had to keep is not work
// again, or it would run in every sweep; the daily backup's run looks at it.
func untidy(ws *workspace.Workspace, l *ledger.Ledger, cleaned, now time.Time) (bool, error) {
	ended, err := endedWithWorktree(ws, l)
	endedSince := slices.ContainsFunc(ended, func(t ledger.Task) bool { return t.Ended.After(cleaned) })
	return endedSince || backupDue(ws, now) || ws.LogIsFull(), err
}

func endedWithWorktree(ws *workspace.Workspace, l *ledger.Ledger) ([]ledger.Task, error) {
	var ended []ledger.Task
	for _, entry := range list(ws.WorktreesDir()) {
		t, err := l.Task(entry.Name())
		if err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return nil, err
		}
		if entry.IsDir() && t.ID == entry.Name() && t.Phase == policy.Ended {
			ended = append(ended, t)
		}
	}
	return ended, nil
}

// list returns a folder's entries in order, or none. They describe symlinks, not their targets.
func list(dir string) []fs.DirEntry {
	entries, _ := os.ReadDir(dir)
	return entries
}

// backups returns the times of the backups, oldest first.
func backups(ws *workspace.Workspace) (times []time.Time) {
	for _, entry := range list(BackupsDir(ws)) {
		if at, err := time.Parse(backupLayout, entry.Name()); err == nil && entry.Type().IsRegular() {
			times = append(times, at)
		}
	}
	return times
}

func backupDue(ws *workspace.Workspace, now time.Time) bool {
	return !slices.ContainsFunc(backups(ws), func(at time.Time) bool { return now.Sub(at).Abs() < backupEvery })
}

// Janitor is lane 8. It removes only what it can tell is Dogged's by its place, name and kind, and
// never a branch.
type Janitor struct {
	Workspace *workspace.Workspace
	Ledger    *ledger.Ledger
	// RemoveWorktree removes an ended task's worktree, unless that would lose work.
	RemoveWorktree func(ctx context.Context, taskID string) error
	// Backups is how many to keep.
	Backups int
	Now     time.Time

	done []string
}

// Clean does all that is due, and says what that was.
func (j *Janitor) Clean(ctx context.Context) (string, error) {
	err := errors.Join(j.removeWorktrees(ctx), j.backUp(), j.rotateLog())
	j.removeTemporary()
	if len(j.done) == 0 {
		return "nothing needed cleaning", err
	}
	return strings.Join(j.done, "; "), err
}

func (j *Janitor) did(n int, format string) {
	if n > 0 {
		j.done = append(j.done, fmt.Sprintf(format, n))
	}
}

func (j *Janitor) removeWorktrees(ctx context.Context) error {
	ended, err := endedWithWorktree(j.Workspace, j.Ledger)
	var kept []string
	for _, t := range ended {
		if err := j.RemoveWorktree(ctx, t.ID); err != nil {
			kept = append(kept, fmt.Sprintf("kept the worktree of %s: %v", t.ID, err))
		}
	}
	j.did(len(ended)-len(kept), "worktrees removed: %d")
	j.done = append(j.done, kept...)
	return errors.Join(err, context.Cause(ctx))
}

func (j *Janitor) backUp() error {
	dir := BackupsDir(j.Workspace)
	if backupDue(j.Workspace, j.Now) {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := j.Ledger.Backup(filepath.Join(dir, j.Now.UTC().Format(backupLayout))); err != nil {
			return err
		}
		j.done = append(j.done, "backed up the ledger")
	}
	all := backups(j.Workspace)
	old := all[:max(0, len(all)-j.Backups)]
	for _, at := range old {
		if err := os.Remove(filepath.Join(dir, at.Format(backupLayout))); err != nil {
			return err
		}
	}
	j.did(len(old), "old backups removed: %d")
	return nil
}

func (j *Janitor) rotateLog() error {
	if !j.Workspace.LogIsFull() {
		return nil
	}
	j.done = append(j.done, "rotated the log")
	return j.Workspace.RotateLog()
}

func (j *Janitor) removeTemporary() {
	removed := 0
	sweep := func(dir string, name *regexp.Regexp, isOurs func(path string) bool) {
		for _, entry := range list(dir) {
			if !name.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			info, err := entry.Info()
			if err == nil && j.Now.Sub(info.ModTime()) > abandonedAfter && isOurs(path) && os.RemoveAll(path) == nil {
				removed++
			}
		}
	}
	sweep(j.Workspace.DataDir(), partialExport, isFile)
	sweep(BackupsDir(j.Workspace), partialBackup, isFile)
	sweep(os.TempDir(), browserProfile, func(path string) bool {
		info, err := os.Lstat(path)
		return err == nil && info.IsDir() && isFile(filepath.Join(path, "Default", "Preferences"))
	})
	j.did(removed, "temporary files removed: %d")
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}
