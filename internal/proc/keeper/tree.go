package keeper

import (
	"errors"
	"os"
	"syscall"
	"time"
)

const (
	// grace is how long a tree gets to obey each of SIGTERM and SIGKILL.
	grace = 2 * time.Second
	// recheck is how often a dying tree is searched for survivors.
	recheck = 20 * time.Millisecond
	// signalBase plus a signal's number is the exit code of a death by that signal.
	signalBase = 128
)

// identity tells a process from a later one with the same pid.
type identity struct {
	pid   int
	birth int64
}

// process is an entry of the process table.
type process struct {
	identity
	parent, session int
}

// tree is a command and everything that it started.
type tree struct {
	leader    int
	code      int           // the leader's exit code, once exited is closed
	exited    chan struct{} // closed when the leader is dead
	childless chan struct{} // closed when the keeper has no child left
	seen      map[identity]bool
}

func watchTree(leader int) *tree {
	t := &tree{leader: leader, exited: make(chan struct{}), childless: make(chan struct{}), seen: map[identity]bool{}}
	go t.reap()
	return t
}

// reap collects the leader, and the orphans that the keeper adopts.
func (t *tree) reap() {
	status := reapUntil(t.leader)
	t.code = status.ExitStatus()
	if status.Signaled() {
		t.code = signalBase + int(status.Signal())
	}
	// Looking before telling anyone spares the usual run, which leaves nothing behind, a search.
	if _, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); errors.Is(err, syscall.ECHILD) {
		close(t.childless)
		close(t.exited)
		return
	}
	close(t.exited)
	reapUntil(0)
	close(t.childless)
}

// reapUntil collects children until the given one has died, or none is left.
func reapUntil(child int) (status syscall.WaitStatus) {
	for {
		if pid, err := syscall.Wait4(-1, &status, 0, nil); pid == child || errors.Is(err, syscall.ECHILD) {
			return status
		}
	}
}

// end ends whatever is left of the tree and returns the leader's exit code.
func (t *tree) end() (code int, err error) {
	if !t.gone() {
		// A stopped process must wake to see its SIGTERM.
		t.signal(syscall.SIGTERM, syscall.SIGCONT)
		if !t.awaitGone() && !t.awaitGone(syscall.SIGKILL) {
			err = errors.New("a process survived SIGKILL")
		}
	}
	if err != nil && !closed(t.exited) {
		return signalBase + int(syscall.SIGKILL), err
	}
	<-t.exited
	return t.code, err
}

// awaitGone waits out one grace period, sending the signals again and again to catch late forks.
func (t *tree) awaitGone(signals ...syscall.Signal) bool {
	childless := t.childless
	for range grace / recheck {
		if len(signals) > 0 {
			t.signal(signals...)
		}
		select {
		case <-childless:
			childless = nil
		case <-time.After(recheck):
		}
		if t.gone() {
			return true
		}
	}
	return false
}

func (t *tree) gone() bool { return closed(t.childless) && !t.hasStrays() }

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// signal is best effort: a process may be gone, and end notices one that stays.
func (t *tree) signal(signals ...syscall.Signal) {
	if os.Getpid() == 1 {
		// In a jail every other process belongs to the run.
		for _, signal := range signals {
			_ = syscall.Kill(-1, signal)
		}
		return
	}
	for _, member := range t.members() {
		member.signal(signals)
	}
}

func (id identity) signal(signals []syscall.Signal) {
	// The handle pins the process where the system can, so the check after it holds.
	handle, err := os.FindProcess(id.pid)
	if err != nil {
		return
	}
	defer handle.Release() //nolint:errcheck // It only fails on Windows.
	if now, ok := findProcess(id.pid); ok && now.identity == id {
		for _, signal := range signals {
			_ = handle.Signal(signal)
		}
	}
}

// members lists the keeper's session, those seen before, and all their descendants.
func (t *tree) members() []identity {
	self := os.Getpid()
	var members []identity
	children := map[int][]identity{}
	for _, p := range listProcesses() {
		switch {
		case p.pid == self:
		case p.parent == self || p.session == self || t.seen[p.identity]:
			members = append(members, p.identity)
		default:
			children[p.parent] = append(children[p.parent], p.identity)
		}
	}
	for i := 0; i < len(members); i++ {
		t.seen[members[i]] = true
		members = append(members, children[members[i].pid]...)
	}
	return members
}
