// Package sandbox builds the bubblewrap jails that agents, checks and setup run in.
//
// A jail is the machine as it is, less what a Policy hides or makes read-only,
// with a process table of its own. The network, devices, caches and the
// temporary folder are untouched.
package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// Status says whether jails work on this machine.
type Status struct {
	On bool
	// Detail says why they do not, and how to mend that.
	Detail string
}

// Probe tries a jail, once per process.
func Probe() Status { return probeOnce() }

var (
	probeOnce  = sync.OnceValue(func() Status { return probe(bubblewrap()) })
	bubblewrap = sync.OnceValue(func() string {
		if path, err := exec.LookPath("bwrap"); err == nil {
			return path
		}
		return "bwrap"
	})
)

const probeTimeout = 30 * time.Second

func probe(bwrap string) Status {
	if runtime.GOOS != "linux" {
		return Status{Detail: "the sandbox needs Linux; run Dogged in a Linux virtual machine to have it"}
	}
	if _, err := exec.LookPath(bwrap); err != nil {
		return Status{Detail: "bubblewrap is not installed; install the package bubblewrap, for example with: sudo apt install bubblewrap"}
	}
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, bwrap, append(Policy{}.arguments(), "/bin/sh", "-c", ":")...)
	cmd.Dir, cmd.Env = "/", []string{}
	if output, err := cmd.CombinedOutput(); err != nil {
		return Status{Detail: fmt.Sprintf("bubblewrap does not work here (%v: %s); allow it to make user namespaces: "+
			"on Ubuntu with an AppArmor profile for bwrap, elsewhere with the sysctl user.max_user_namespaces "+
			"or in the container's security options", err, bytes.TrimSpace(output))}
	}
	return Status{On: true}
}
