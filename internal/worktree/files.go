package worktree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"dogged/internal/poll"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isDir reports whether path is a folder, and not a link to one.
func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// readRegular returns the content of one of git's one-line files, or "" if it
// is missing or an agent has put something else in its place.
func readRegular(path string) string {
	const longest = 8 << 10
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	content, _ := os.ReadFile(path)
	return string(content)
}

// replaceFile puts a new file at path in one step, following no link there.
func replaceFile(path string, content io.Reader, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".dogged-*")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Chmod(mode), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

// ensureFile makes path a file with the given content, unless it is that already.
func ensureFile(path, content string) error {
	if readRegular(path) == content {
		return nil
	}
	if isDir(path) {
		if err := removeAll(path); err != nil {
			return err
		}
	}
	return replaceFile(path, strings.NewReader(content), 0o644)
}

// removeAll is os.RemoveAll that also removes read-only folders, such as Go's module cache.
func removeAll(dir string) error {
	if err := os.RemoveAll(dir); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(path, 0o700)
	})
	return errors.Join(err, os.RemoveAll(dir))
}

// lineage yields a relative path and then each folder above it.
func lineage(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for p := path.Clean(name); p != "." && p != "/" && yield(p); p = path.Dir(p) {
		}
	}
}

// pathSet holds relative paths, each standing also for everything beneath it.
type pathSet map[string]bool

func newPathSet(names []string) pathSet {
	set := pathSet{}
	for _, name := range names {
		set[path.Clean(name)] = true
	}
	return set
}

func (s pathSet) covers(name string) bool {
	for p := range lineage(name) {
		if s[p] {
			return true
		}
	}
	return false
}

// lockPoll is how often a lock that is waited for is tried.
const lockPoll = 10 * time.Millisecond

// withFileLock runs do while holding the lock at path. Unlike a lock library,
// it hands over the descriptor, for child processes to inherit.
func withFileLock(ctx context.Context, path string, do func(lock *os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	err = poll.Until(ctx, lockPoll, func() (bool, error) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return err
	}
	// Closing alone would leave it with any daemon that git started.
	return errors.Join(do(file), syscall.Flock(int(file.Fd()), syscall.LOCK_UN))
}

// createNew makes a file, and its folder, under .git. It tries again if the user's `git gc` takes
// the empty folder away in between.
func createNew(mkdirAll func(string, fs.FileMode) error, open func(string, int, fs.FileMode) (*os.File, error), path string, mode fs.FileMode) (file *os.File, err error) {
	for range 5 {
		if err = mkdirAll(filepath.Dir(path), 0o777); err != nil {
			continue // a folder that comes and goes within the call fails it in several ways
		}
		if file, err = open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return file, err
}
