package keeper

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// output carries a command's streams to their files. The command gets pipes,
// not the files, or `echo >/dev/stderr` would truncate its own log, and a full
// disk would look like its own failure.
type output struct {
	limit   int64
	written atomic.Int64
	failed  chan Record // holds the first reason that output could not be kept
	pipes   []*os.File
	copies  sync.WaitGroup
}

const bufferSize = 64 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

func newOutput(limit int64) *output {
	return &output{limit: limit, failed: make(chan Record, 1)}
}

// pipeTo returns the writing end of a pipe that is copied to file.
func (o *output) pipeTo(file *os.File) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	widen(w)
	o.pipes = append(o.pipes, r)
	o.copies.Go(func() { o.copy(file, r) })
	return w, nil
}

func (o *output) copy(file, pipe *os.File) {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	for {
		n, err := pipe.Read(buffer[:])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			n, err = readWaiting(pipe, buffer[:])
		}
		if err != nil || !o.write(file, buffer[:n]) {
			return
		}
	}
}

// readWaiting reads what is already in a non-blocking pipe.
func readWaiting(pipe *os.File, buffer []byte) (n int, err error) {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return 0, err
	}
	err = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buffer) })
	if err == nil && n <= 0 {
		return 0, io.EOF
	}
	return n, err
}

func (o *output) write(file *os.File, data []byte) bool {
	var failure Record
	if o.written.Add(int64(len(data))) > o.limit {
		failure = Record{Ending: TooMuchOutput, Detail: fmt.Sprintf("printed more than %d MiB", o.limit>>20)}
	} else if _, err := file.Write(data); err != nil {
		failure = Record{Ending: Lost, Detail: fmt.Sprintf("could not keep the output: %v", err)}
	} else {
		return true
	}
	select {
	case o.failed <- failure:
	default:
	}
	return false
}

// finish copies what is left. It does not wait for the pipes to close, since
// the command may have lent them to a server outside its tree, as ssh does.
func (o *output) finish() {
	for _, pipe := range o.pipes {
		_ = pipe.SetReadDeadline(time.Now()) // Open pipes always take a deadline.
		defer pipe.Close()
	}
	o.copies.Wait()
}
