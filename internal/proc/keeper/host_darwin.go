package keeper

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// host has nothing to hold on macOS, which cannot tie a process to its parent.
// The command of a killed keeper dies of SIGPIPE when it next prints.
type host struct{}

func newHost() (*host, error) { return new(host), nil }

func (*host) spawn(program string, argv []string, attr *syscall.ProcAttr) (int, error) {
	attr.Sys = &syscall.SysProcAttr{Setpgid: true}
	return syscall.ForkExec(program, argv, attr)
}

// widen does nothing: macOS sizes pipes itself.
func widen(*os.File) {}

// hasStrays looks for members that launchd has adopted. The process table is
// only read if the leader's group lives on, or the tree is being ended.
func (t *tree) hasStrays() bool {
	return (len(t.seen) > 0 || syscall.Kill(-t.leader, 0) == nil) && len(t.members()) > 0
}

func listProcesses() []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	processes := make([]process, len(infos))
	for i := range infos {
		processes[i] = describe(&infos[i])
	}
	return processes
}

func findProcess(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return describe(info), true
}

func describe(info *unix.KinfoProc) process {
	p := process{identity: identity{int(info.Proc.P_pid), info.Proc.P_starttime.Nano()}, parent: int(info.Eproc.Ppid)}
	// To getsid, the kernel's pid of 0 would mean the keeper.
	if p.pid != 0 {
		p.session, _ = unix.Getsid(p.pid)
	}
	return p
}
