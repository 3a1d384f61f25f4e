package cli

import (
	"errors"
	"fmt"

	"dogged/internal/config"
	"dogged/internal/intake"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/starter"
)

// The exit codes.
const (
	exitFailure = 1
	exitUsage   = 2
	exitParked  = 3
)

// exitStatus is an exit code whose reason has been printed already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func usageError(format string, args ...any) error {
	return starter.InputError{Err: fmt.Errorf(format, args...)}
}

// ExitCode returns the process's exit code for an error of Run.
func ExitCode(err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if is[starter.InputError](err) || is[*config.Error](err) || is[*intake.Error](err) ||
		errors.Is(err, ledger.ErrNotFound) || errors.Is(err, ledger.ErrTaken) {
		return exitUsage
	}
	return exitFailure
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// statusOf is nil if all the tasks are complete. One that ended otherwise outweighs one that is parked.
func statusOf(tasks []ledger.Task) error {
	var status error
	for _, t := range tasks {
		switch {
		case t.State == policy.Complete:
		case t.Phase == policy.Parked:
			status = exitStatus(exitParked)
		default:
			return exitStatus(exitFailure)
		}
	}
	return status
}
