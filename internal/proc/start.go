package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"dogged/internal/proc/keeper"
)

// errRetry means that the folder changed and must be looked at again.
var errRetry = errors.New("the run's folder is changing")

// Start starts a run, attaches to the live one in spec.Dir, or collects the
// result of the finished one. Unless spec.Once is set, an Interrupted or Lost
// run is moved aside (Dir.1, Dir.2 and so on) and started afresh.
func (p *Pool) Start(spec Spec) (*Run, error) {
	if spec.Dir == "" || len(spec.Argv) == 0 {
		return nil, errors.New("a run needs a folder and a command")
	}
	spec.Dir = filepath.Clean(spec.Dir)
	for {
		run, err := p.tryStart(spec)
		switch {
		case err == nil:
			return run, nil
		case errors.Is(err, errRetry):
			time.Sleep(time.Millisecond)
		case errors.As(err, new(keeper.FullDisk)):
			return nil, err
		case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
			return nil, keeper.FullDisk(spec.Dir)
		default:
			return nil, fmt.Errorf("run %s: %w", spec.Argv[0], err)
		}
	}
}

func (p *Pool) tryStart(spec Spec) (run *Run, err error) {
	unlock, err := lockFolder(spec.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	status, err := openStatus(spec.Dir, os.O_RDWR|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			status.Close()
		}
	}()
	live, err := isLive(status)
	if err != nil {
		return nil, err
	}
	// An unreadable record still proves that something started; awaitExit calls it Lost.
	record, loadErr := status.Load(keeper.State)
	blank := loadErr == nil && record.Started.IsZero()
	switch {
	case blank && live:
		// A Dogged may have died handing the job over. Its keeper will soon take it or drop it.
		return nil, errRetry
	case blank:
		return p.launch(spec, status)
	case live && !spec.Once && beingInterrupted(status):
		// A Dogged died while shutting down. The run is about to be one to start afresh.
		return nil, errRetry
	case !live && !spec.Once && awaitExit(status).repeatable():
		if err := moveAside(spec.Dir); err != nil {
			return nil, err
		}
		return nil, errRetry
	default:
		return watch(status, nil), nil
	}
}

// launch hands the run to a keeper.
func (p *Pool) launch(spec Spec, status keeper.Status) (*Run, error) {
	workDir, err := filepath.Abs(spec.WorkDir)
	if err != nil {
		return nil, err
	}
	if err := CheckRoom(workDir, spec.Dir); err != nil {
		return nil, err
	}
	files, err := prepareFolder(spec)
	if err != nil {
		return nil, err
	}
	// From here on the lock lives in the socket or the keeper, and is gone if they are.
	defer files.Close()
	job := keeper.Job{
		Argv: spec.Argv, Env: lastValues(spec.Env), WorkDir: workDir,
		Timeout: spec.Timeout, MaxOutput: p.maxOutput, Merge: spec.MergeOutput, Once: spec.Once,
	}
	k, err := p.assign(spec.Jail, job, files)
	if err != nil {
		// Closing is not enough: a child that is being forked has a copy of the lock for a moment.
		return nil, errors.Join(err, keeper.Flock(files.Status.File, syscall.LOCK_UN))
	}
	return watch(status, func() { p.reclaim(k) }), nil
}

// lastValues drops all but the last value of each variable, as os/exec does.
func lastValues(env []string) []string {
	return (&exec.Cmd{Env: append([]string{}, env...)}).Environ()
}
