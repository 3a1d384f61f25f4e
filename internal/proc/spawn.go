package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"

	"dogged/internal/proc/keeper"
)

// spawnKeeper starts a keeper and waits until it is ready for a job.
func spawnKeeper(jail []string) (*keeper.Conn, error) {
	conn, socket, err := keeper.NewConn()
	if err != nil {
		return nil, err
	}
	var complaint bytes.Buffer
	cmd, err := startKeeper(jail, socket, &complaint)
	socket.Close()
	if err == nil && conn.AwaitIdle() != nil {
		err = errors.Join(errors.New("it ended at once"), cmd.Wait())
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("start a keeper: %w %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	go cmd.Wait() //nolint:errcheck // This only reaps it: a run's fate is in its status file.
	return conn, nil
}

func startKeeper(jail []string, socket *os.File, stderr *bytes.Buffer) (*exec.Cmd, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: self, Args: []string{keeper.Name, keeper.Arg}, ExtraFiles: []*os.File{socket}}
	if len(jail) > 0 {
		// The jail may hide the executable's path, so it goes in as an open file.
		image, err := os.Open(self)
		if err != nil {
			return nil, err
		}
		defer image.Close()
		cmd = exec.Command(jail[0], slices.Concat(jail[1:], []string{"/proc/self/fd/4", keeper.Arg})...)
		cmd.ExtraFiles = []*os.File{socket, image}
	}
	cmd.Dir, cmd.Env, cmd.Stderr = "/", []string{}, stderr
	// In a session of its own, it hears neither Ctrl-C nor a closing terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, cmd.Start()
}

// executable names this program. On Linux the name stays good after an upgrade
// has replaced or removed the file.
func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}
