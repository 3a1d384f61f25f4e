package rig

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Terminal is dogged running on a pseudo-terminal.
type Terminal struct {
	*Process
	keyboard *os.File
	// read is how much of the screen Answer has gone past.
	read int
}

// OnTerminal starts dogged as a person at a terminal would.
func (r *Rig) OnTerminal(args ...string) *Terminal {
	r.T.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(r.T, err)
	r.T.Cleanup(func() { _ = master.Close() })
	require.NoError(r.T, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	require.NoError(r.T, err)
	tty, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(r.T, err)
	defer tty.Close()

	screen := r.outputFile()
	go func() {
		defer screen.Close()
		_, _ = io.Copy(screen, master) // it fails when the process has gone
	}()
	cmd := exec.Command(Binary(), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return &Terminal{Process: r.launch(cmd, screen, screen), keyboard: master}
}

// Screen returns all that the terminal has shown.
func (t *Terminal) Screen() string { return t.Output().Stdout }

// Answer waits for the next time that the screen shows a question, and types.
func (t *Terminal) Answer(question, keys string) {
	t.rig.T.Helper()
	t.rig.Until("the terminal to show "+question, func() bool {
		ended, screen := t.Ended(), t.Screen()
		at := strings.Index(screen[t.read:], question)
		if at >= 0 {
			t.read += at + len(question)
		}
		require.False(t.rig.T, ended && at < 0, "it ended without showing %s:\n%s", question, screen)
		return at >= 0
	})
	_, err := t.keyboard.WriteString(keys)
	require.NoError(t.rig.T, err)
}
