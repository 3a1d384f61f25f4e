// Package keeper is the small process that stays with a run when Dogged dies:
// it starts the command, copies its output, holds it to its deadline, ends its
// process tree and records the result. Only package proc should import it.
//
// A keeper is Dogged's own executable, taken over by this package's init. Go
// initialises packages in order of import path as their imports allow, so an
// import that sorts late (net, os/exec, os/signal, path/filepath) would let
// Temporal's slow initialisers run first, in every keeper.
package keeper

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	// Name is a keeper's process name. It avoids "dogged", so that killing
	// Dogged by name leaves the runs alone.
	Name = "run-keeper"
	// Arg, as the only argument, makes the executable a keeper.
	Arg = "--as-" + Name

	socketFD = 3
)

func init() {
	if len(os.Args) != 2 || os.Args[1] != Arg {
		return
	}
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, Name+":", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve runs jobs one at a time until Dogged hangs up or dies.
func serve() error {
	if err := closeInherited(); err != nil {
		return err
	}
	host, err := newHost()
	if err != nil {
		return err
	}
	conn := newConn(socketFD)
	for {
		job, files, err := conn.next()
		if errors.Is(err, io.EOF) || errors.Is(err, unix.EPIPE) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("wait for a job: %w", err)
		}
		if err := keep(host, job, files); err != nil {
			return err
		}
	}
}

// closeInherited drops what Dogged's own parent left open, such as the lock of
// a wrapper script. Whatever Go opened here is marked close-on-exec.
func closeInherited() error {
	unix.CloseOnExec(socketFD)
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && fd > socketFD && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
	return err
}
