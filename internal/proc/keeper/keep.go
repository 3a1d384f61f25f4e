package keeper

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	// tick is how often a keeper looks at the deadline and for a stop request.
	tick = 50 * time.Millisecond
	// A longer gap between two ticks means that the machine was asleep or paused.
	longestTick = time.Second
	// codeNotStarted is what shells report for a command that is not found.
	codeNotStarted = 127
)

// keep sees one job through. After an error the keeper must not take another.
func keep(host *host, job Job, files Files) error {
	defer files.Close()
	store := func(record Record) error {
		if err := files.Status.Store(State, record); err != nil || !job.Once {
			return err
		}
		return files.Status.Sync()
	}
	// The record comes first, so that a blank status proves that nothing ran.
	started := time.Now()
	if err := store(Record{Started: started}); err != nil {
		return err
	}
	record, err := execute(host, job, files)
	record.Started, record.Ended = started, time.Now()
	return errors.Join(err, store(record), Flock(files.Status.File, syscall.LOCK_UN))
}

// execute runs the command to its end. The error is for processes that would not die.
func execute(host *host, job Job, files Files) (Record, error) {
	out := newOutput(job.MaxOutput)
	pid, err := start(host, job, files, out)
	if err != nil {
		out.finish()
		return Record{Ending: NotStarted, Code: codeNotStarted, Detail: err.Error()}, nil //nolint:nilerr // It is the run's result.
	}
	tree := watchTree(pid)
	record := supervise(job.Timeout, files.Status, tree, out)
	record.Code, err = tree.end()
	out.finish()
	if record.Ending == Exited && len(out.failed) > 0 {
		failure := <-out.failed
		record.Ending, record.Detail = failure.Ending, failure.Detail
	}
	// On a full disk not even a success proves much: an agent whose edits fail may still exit 0.
	if (record.Ending == Exited || record.Ending == TimedOut) && !job.Once {
		if full := CheckRoom(job.WorkDir); full != nil {
			record.Ending, record.Detail = Lost, full.Error()
		}
	}
	return record, err
}

func start(host *host, job Job, files Files, out *output) (pid int, err error) {
	// Entering the folder gives relative paths their meaning, and a missing folder its own error.
	if err := os.Chdir(job.WorkDir); err != nil {
		return 0, err
	}
	defer syscall.Chdir("/") //nolint:errcheck // Only so that an idle keeper holds no disk busy.
	program, err := lookPath(job.Argv[0], job.Env)
	if err != nil {
		return 0, err
	}
	stdout, err := out.pipeTo(files.Stdout)
	if err != nil {
		return 0, err
	}
	defer stdout.Close()
	stderr := stdout
	if !job.Merge {
		if stderr, err = out.pipeTo(files.Stderr); err != nil {
			return 0, err
		}
		defer stderr.Close()
	}
	attr := &syscall.ProcAttr{Env: job.Env, Files: []uintptr{files.Stdin.Fd(), stdout.Fd(), stderr.Fd()}}
	if pid, err = host.spawn(program, job.Argv, attr); err != nil {
		return 0, fmt.Errorf("start %s: %w", program, err)
	}
	return pid, nil
}

// lookPath finds a program in the PATH of env. Like os/exec, it ignores relative
// folders, through which a file in the worktree could stand in for a program.
func lookPath(name string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	var path string
	for _, variable := range env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			path = value
		}
	}
	for dir := range strings.SplitSeq(path, ":") {
		if !strings.HasPrefix(dir, "/") {
			continue
		}
		if info, err := os.Stat(dir + "/" + name); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return dir + "/" + name, nil
		}
	}
	return "", fmt.Errorf("%s: executable file not found in PATH", name)
}

// supervise waits for the first reason to end the run.
func supervise(timeout time.Duration, status Status, tree *tree, out *output) Record {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var spent time.Duration
	for last := time.Now(); ; {
		select {
		case <-tree.exited:
			return Record{Ending: Exited}
		case failure := <-out.failed:
			return failure
		case <-ticker.C:
		}
		if request, ok := status.StopRequested(); ok {
			return request
		}
		now := time.Now()
		spent, last = spent+min(now.Sub(last), longestTick), now
		if timeout > 0 && spent >= timeout {
			return Record{Ending: TimedOut, Detail: fmt.Sprintf("timed out after %s", timeout)}
		}
	}
}
