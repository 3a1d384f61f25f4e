package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"dogged/internal/proc/keeper"
)

// lockFolder creates dir and keeps every other Start out of it, in any process.
func lockFolder(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errRetry
	} else if err != nil {
		return nil, err
	}
	if err = keeper.Flock(folder, syscall.LOCK_EX); err == nil && !isAt(folder, dir) {
		err = errRetry // The Start before this one moved it aside.
	}
	if err != nil {
		folder.Close()
		return nil, err
	}
	return func() { folder.Close() }, nil
}

func isAt(file *os.File, path string) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Stat(path)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func moveAside(dir string) error {
	for n := 1; ; n++ {
		if err := os.Rename(dir, fmt.Sprintf("%s.%d", dir, n)); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

// prepareFolder makes the files of a new run, with the status locked.
func prepareFolder(spec Spec) (files keeper.Files, err error) {
	defer func() {
		if err != nil {
			files.Close()
		}
	}()
	if files.Status, err = openStatus(spec.Dir, os.O_RDWR); err != nil {
		return files, err
	}
	// Reserving first means that a stop request, which is only made of a live run, is never wiped.
	if err = files.Status.Reserve(); err != nil {
		return files, err
	}
	if files.Stdin, err = openStdin(spec); err != nil {
		return files, err
	}
	if files.Stdout, err = os.Create(filepath.Join(spec.Dir, StdoutFile)); err != nil {
		return files, err
	}
	files.Stderr = files.Stdout
	if !spec.MergeOutput {
		if files.Stderr, err = os.Create(filepath.Join(spec.Dir, StderrFile)); err != nil {
			return files, err
		}
	}
	if spec.Once {
		if err = syncPath(spec.Dir); err != nil {
			return files, err
		}
	}
	return files, keeper.Flock(files.Status.File, syscall.LOCK_EX)
}

func openStdin(spec Spec) (*os.File, error) {
	if len(spec.Stdin) == 0 {
		return os.Open(os.DevNull)
	}
	path := filepath.Join(spec.Dir, StdinFile)
	if err := os.WriteFile(path, spec.Stdin, 0o666); err != nil {
		return nil, err
	}
	return os.Open(path)
}

// syncPath makes dir's entries and its own name survive a power cut.
func syncPath(dir string) error {
	for _, path := range []string{dir, filepath.Dir(dir)} {
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(folder.Sync(), folder.Close()); err != nil {
			return err
		}
	}
	return nil
}
