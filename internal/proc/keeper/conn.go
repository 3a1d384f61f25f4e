package keeper

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"
)

// Job is a command for a keeper to run.
type Job struct {
	Argv, Env []string
	WorkDir   string
	Timeout   time.Duration // zero for none
	MaxOutput int64         // bytes, both streams together
	Merge     bool          // stderr goes to the Stdout file
	Once      bool          // it is never run again, so its status must survive a power cut
}

// Files are the open files of a run. A keeper is handed these instead of
// paths, because its jail may hide the run's folder or make it read-only.
type Files struct {
	Status                Status
	Stdin, Stdout, Stderr *os.File
}

const fileCount = 4

func (f Files) list() [fileCount]*os.File {
	return [...]*os.File{f.Status.File, f.Stdin, f.Stdout, f.Stderr}
}

// Close closes this process's copies of the files.
func (f Files) Close() {
	for _, file := range f.list() {
		file.Close()
	}
}

// Conn is one end of the socket between Dogged and a keeper. They take turns:
// the keeper says that it is idle, and Dogged sends it a job.
type Conn struct {
	socket  *os.File
	encoder *gob.Encoder
	decoder *gob.Decoder
}

func newConn(fd int) *Conn {
	socket := os.NewFile(uintptr(fd), "keeper socket")
	return &Conn{socket: socket, encoder: gob.NewEncoder(socket), decoder: gob.NewDecoder(socket)}
}

// NewConn returns Dogged's end of a new socket, and the other end, which must
// be the first extra file of a process started with Arg.
func NewConn() (*Conn, *os.File, error) {
	// macOS cannot make a socket close-on-exec in one step.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return newConn(fds[0]), os.NewFile(uintptr(fds[1]), "keeper socket"), nil
}

// Close makes the keeper exit as soon as it is idle.
func (c *Conn) Close() { c.socket.Close() }

// Send hands a job to an idle keeper. If it fails, the job will not run.
func (c *Conn) Send(job Job, files Files) error {
	var fds []int
	for _, file := range files.list() {
		fds = append(fds, int(file.Fd()))
	}
	if err := syscall.Sendmsg(int(c.socket.Fd()), []byte{0}, syscall.UnixRights(fds...), nil, 0); err != nil {
		return os.NewSyscallError("sendmsg", err)
	}
	return c.encoder.Encode(job)
}

// AwaitIdle returns when the keeper can take a job, or with an error when it is gone.
func (c *Conn) AwaitIdle() error {
	_, err := c.socket.Read(make([]byte, 1))
	return err
}

// next announces that the keeper is idle and waits for a job.
func (c *Conn) next() (job Job, files Files, err error) {
	if _, err = c.socket.Write([]byte{0}); err != nil {
		return job, files, err
	}
	fds, err := c.receiveFDs()
	if err != nil {
		return job, files, err
	}
	adopt := func(i int, name string) *os.File {
		syscall.CloseOnExec(fds[i])
		return os.NewFile(uintptr(fds[i]), name)
	}
	files = Files{Status{adopt(0, "status")}, adopt(1, "stdin"), adopt(2, "stdout"), adopt(3, "stderr")}
	err = c.decoder.Decode(&job)
	return job, files, err
}

func (c *Conn) receiveFDs() ([]int, error) {
	const fdSize = 4
	control := make([]byte, syscall.CmsgSpace(fileCount*fdSize))
	_, n, _, _, err := syscall.Recvmsg(int(c.socket.Fd()), make([]byte, 1), control, 0)
	if errors.Is(err, syscall.EINTR) {
		return c.receiveFDs()
	}
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 {
		return nil, io.EOF
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err == nil && len(fds) != fileCount {
		err = fmt.Errorf("got %d files, want %d", len(fds), fileCount)
	}
	return fds, err
}
