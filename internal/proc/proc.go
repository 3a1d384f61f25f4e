// Package proc runs commands that outlive Dogged.
//
// A run is known by its folder. A keeper process stays with it, so after
// Dogged is killed the run goes on, and the next Start in that folder attaches
// to it or collects its result instead of starting a second one.
package proc

import (
	"errors"
	"fmt"
	"time"

	"dogged/internal/proc/keeper"
)

// The files in a run's folder.
const (
	StdinFile  = "prompt.md"
	StdoutFile = "stdout.log"
	StderrFile = "stderr.log"
	statusFile = "run.status"
)

// Spec describes a run.
type Spec struct {
	// Dir is the run's folder and its stable key. Start creates it.
	Dir string
	// Argv is the command. Argv[0] is looked up in the PATH of Env.
	Argv []string
	// Env is the complete environment. The last value of a name wins.
	Env []string
	// WorkDir is where the command runs; empty means Dogged's own folder.
	WorkDir string
	// Stdin is kept as StdinFile, unless it is empty, and given as that file.
	Stdin []byte
	// MergeOutput sends stderr to StdoutFile too, and makes no StderrFile.
	MergeOutput bool
	// Timeout holds even while Dogged is dead. Time that the machine sleeps and
	// clock jumps do not count. Zero means none.
	Timeout time.Duration
	// Jail is an argv prefix from package sandbox, or nil.
	Jail []string
	// Once forbids a second start in Dir, even after Interrupted or Lost.
	Once bool
}

// Ending says how a run ended.
type Ending = keeper.Ending

const (
	// Exited means that the command ended by itself, with any code.
	Exited = keeper.Exited
	// TimedOut means that it reached Spec.Timeout.
	TimedOut = keeper.TimedOut
	// Stopped means that Run.Stop ended it.
	Stopped = keeper.Stopped
	// Interrupted means that a cancellation or a clean shutdown ended it.
	Interrupted = keeper.Interrupted
	// Lost means that there is no result, through no fault of the command: its
	// keeper was killed, the machine restarted, or the disk filled up.
	Lost = keeper.Lost
	// TooMuchOutput means that it printed more than 2 GiB.
	TooMuchOutput = keeper.TooMuchOutput
	// NotStarted means that the command could not be executed.
	NotStarted = keeper.NotStarted
)

// Exit is the result of a run.
type Exit struct {
	Ending Ending
	// Code is the exit code: 128+n after signal n, 127 for NotStarted, and -1 if it is unknown.
	Code int
	// Detail explains an ending other than Exited.
	Detail         string
	Started, Ended time.Time
}

// repeatable reports whether the run was cut short with no result of its own.
func (e Exit) repeatable() bool { return e.Ending == Interrupted || e.Ending == Lost }

// ErrDetach, as the cause of a context's end, makes Wait stop watching and leave the run going.
var ErrDetach = errors.New("detached from the run")

// ErrNoResult matches Exit.Err.
var ErrNoResult = errors.New("the run was cut short")

// ErrLost also matches Exit.Err, for a run that nobody stopped.
var ErrLost = fmt.Errorf("%w, and lost", ErrNoResult)

// Err returns an error if the run was Interrupted or Lost, and so says nothing of its command.
func (e Exit) Err() error {
	if e.Ending == Lost {
		return fmt.Errorf("%w: %s", ErrLost, e.Detail)
	}
	if e.repeatable() {
		return fmt.Errorf("%w: %s", ErrNoResult, e.Detail)
	}
	return nil
}

// CheckRoom returns an error that matches ENOSPC if the disk of any of the paths is full, or as
// good as full. No run starts on such a disk, and one that ends on it is Lost.
func CheckRoom(paths ...string) error { return keeper.CheckRoom(paths...) }
