package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Most checks write nothing in the worktree, and in a small one it is far quicker to see that than
// to ask git. Whatever is edited, made, removed or renamed gets a new change time, or gives one to
// its folder, and no program can set that time back.

// mostLookedAt is the size of worktree from which git, which skips what is ignored, is quicker.
const mostLookedAt = 400

// settle notes that the files match the private index now, by the file system's own clock.
func (w *Worktree) settle() {
	marker := filepath.Join(w.Dir, ".git")
	if w.settled = (time.Time{}); os.Chtimes(marker, time.Time{}, time.Now()) == nil {
		w.settled, _ = changeTime(marker) // zero means not settled
	}
}

// untouched reports whether it is certain that nothing has changed since settle.
func (w *Worktree) untouched() bool {
	if w.settled.IsZero() || time.Now().Before(w.settled) {
		return false
	}
	unsure, seen := errors.New("git must look"), 0
	return filepath.WalkDir(w.Dir, func(path string, _ fs.DirEntry, err error) error {
		changed, statErr := changeTime(path)
		if path == filepath.Join(w.Dir, ".git") && changed.Equal(w.settled) {
			return nil
		}
		if seen++; err != nil || statErr != nil || seen > mostLookedAt || !changed.Before(w.settled) {
			return unsure
		}
		return nil
	}) == nil
}

func changeTime(path string) (time.Time, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return time.Time{}, err
	}
	return time.Unix(stat.Ctim.Unix()), nil
}
