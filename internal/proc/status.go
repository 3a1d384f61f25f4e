package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"dogged/internal/proc/keeper"
)

func openStatus(dir string, flag int) (keeper.Status, error) {
	file, err := os.OpenFile(filepath.Join(dir, statusFile), flag, 0o600)
	return keeper.Status{File: file}, err
}

// isLive reports whether a keeper holds the status, or is being handed it.
func isLive(status keeper.Status) (bool, error) {
	err := keeper.Flock(status.File, syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return false, keeper.Flock(status.File, syscall.LOCK_UN)
}

// awaitExit waits until the run is no longer live and returns its result.
func awaitExit(status keeper.Status) Exit {
	if err := keeper.Flock(status.File, syscall.LOCK_SH); err != nil {
		return lost(time.Time{}, err.Error())
	}
	defer keeper.Flock(status.File, syscall.LOCK_UN) //nolint:errcheck // Closing the file unlocks it too.
	record, err := status.Load(keeper.State)
	if err != nil {
		return lost(time.Time{}, fmt.Sprintf("read %s: %v", status.Name(), err))
	}
	if record.Ending != "" {
		return Exit(record)
	}
	exit := lost(record.Started, "the process that kept the run was killed, or the machine restarted")
	if request, ok := status.StopRequested(); ok {
		exit.Ending, exit.Detail = request.Ending, request.Detail
	}
	return exit
}

func lost(started time.Time, detail string) Exit {
	now := time.Now()
	if started.IsZero() {
		started = now
	}
	return Exit{Ending: Lost, Code: -1, Detail: detail, Started: started, Ended: now}
}

// requestStop asks the keeper to end the run, unless someone already has.
func requestStop(status keeper.Status, ending Ending, detail string) error {
	if _, ok := status.StopRequested(); ok {
		return nil
	}
	return status.Store(keeper.StopRequest, keeper.Record{Ending: ending, Detail: detail})
}

func beingInterrupted(status keeper.Status) bool {
	request, _ := status.StopRequested()
	return request.Ending == Interrupted
}

// Started reports whether a run in dir is live, or has a result that Start
// would collect. An Interrupted or Lost run does not count.
func Started(dir string) bool {
	status, err := openStatus(dir, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer status.Close()
	live, err := isLive(status)
	if live {
		return !beingInterrupted(status)
	}
	return err == nil && !awaitExit(status).repeatable()
}

// Interrupt ends every live run in root or any folder under it, even those of
// a Dogged that has died, and waits until they are gone.
func Interrupt(root string) error {
	var runs []*Run
	var errs []error
	// The trailing separator makes the walk follow a root that is a symlink.
	walkErr := filepath.WalkDir(filepath.Clean(root)+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == statusFile && entry.Type().IsRegular() {
			var run *Run
			if run, err = interruptLive(filepath.Dir(path)); run != nil {
				runs = append(runs, run)
			}
		}
		if !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
		return nil
	})
	for _, run := range runs {
		<-run.Done()
	}
	return errors.Join(append(errs, walkErr)...)
}

// interruptLive returns the run that it asked to end, or nil if none is live in dir.
func interruptLive(dir string) (*Run, error) {
	status, err := openStatus(dir, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	live, err := isLive(status)
	if live {
		err = requestStop(status, Interrupted, "interrupted")
	}
	if !live || err != nil {
		status.Close()
		return nil, err
	}
	return watch(status, nil), nil
}
