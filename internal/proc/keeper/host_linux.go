package keeper

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// host ties commands to the keeper, so that they do not outlive it even when it is killed.
type host struct {
	// tripwire is a pipe that nothing uses. When the keeper dies and one end
	// closes, the kernel sends the other end's I/O signal, here SIGKILL, to its
	// owner, here the command's process group. It cannot hit a reused pid.
	tripwire [2]int
}

func newHost() (*host, error) {
	h := new(host)
	err := errors.Join(
		os.WriteFile("/proc/self/comm", []byte(Name), 0),
		// Orphans come to the keeper, so a double fork does not leave the tree.
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		// Commands may neither trace the keeper nor borrow its files through /proc.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Pipe2(h.tripwire[:], unix.O_CLOEXEC),
	)
	h.setTripwire(unix.F_SETSIG, int(unix.SIGKILL))
	h.setTripwire(unix.F_SETFL, unix.O_ASYNC)
	return h, err
}

// setTripwire is best effort: emulated kernels lack it, and Pdeathsig still ends the leader there.
func (h *host) setTripwire(command, value int) {
	for _, fd := range h.tripwire {
		_, _ = unix.FcntlInt(uintptr(fd), command, value)
	}
}

// spawn must be called on the main thread, as init is: Pdeathsig follows the thread.
func (h *host) spawn(program string, argv []string, attr *syscall.ProcAttr) (int, error) {
	attr.Sys = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	pid, err := syscall.ForkExec(program, argv, attr)
	if err == nil {
		h.setTripwire(unix.F_SETOWN, -pid)
	}
	return pid, err
}

// widen makes room in a pipe for a long last message, of which Node drops
// whatever does not fit when it exits. The default size will do if it fails.
func widen(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 256<<10)
}

// hasStrays is never true: a subreaper with no children has no descendants.
func (*tree) hasStrays() bool { return false }

func listProcesses() []process {
	entries, _ := os.ReadDir("/proc")
	var processes []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := findProcess(pid); ok {
				processes = append(processes, p)
			}
		}
	}
	return processes
}

func findProcess(pid int) (process, bool) {
	// Positions in proc_pid_stat(5), counted from the field after the name.
	const parent, session, birth = 1, 3, 19
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= birth {
		return process{}, false
	}
	p := process{identity: identity{pid: pid}}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.session, _ = strconv.Atoi(fields[session])
	p.birth, _ = strconv.ParseInt(fields[birth], 10, 64)
	return p, true
}
