package keeper

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// Ending says how a run ended. Package proc documents the values.
type Ending string

// The endings, as a status file spells them.
const (
	Exited        Ending = "exited"
	TimedOut      Ending = "timed-out"
	Stopped       Ending = "stopped"
	Interrupted   Ending = "interrupted"
	Lost          Ending = "lost"
	TooMuchOutput Ending = "too-much-output"
	NotStarted    Ending = "not-started"
)

// Record is what is known of a run. It is zero until the run starts, and has
// no Ending until the whole process tree is gone.
type Record struct {
	Ending  Ending    `json:"ending,omitempty"`
	Code    int       `json:"code,omitempty"`
	Detail  string    `json:"detail,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
}

// Slot is the offset of one of the two lines of a status file.
type Slot int64

const (
	// State is written by the keeper.
	State Slot = 0
	// StopRequest is written by anyone who wants the run to end, with the
	// Ending and Detail that it should get.
	StopRequest Slot = slotSize
)

// Both slots fit one page, so a kill cannot leave half a record.
const slotSize = 2048

// Status is an open status file. An exclusive lock on it means that the run is
// live: the kernel drops the lock with its keeper, so no pid is ever trusted.
type Status struct{ *os.File }

// Reserve blanks the file at its full size, so that the result can still be
// recorded if the run fills the disk.
func (s Status) Reserve() error {
	_, err := s.WriteAt(bytes.Repeat(padded(nil), 2), 0)
	return err
}

// Load returns the record in a slot, which is zero if none was stored.
func (s Status) Load(slot Slot) (Record, error) {
	var line [slotSize]byte
	n, err := s.ReadAt(line[:], int64(slot))
	if err != nil && !errors.Is(err, io.EOF) {
		return Record{}, err
	}
	var record Record
	// A power cut can leave zeros where the blanks were.
	if text := bytes.Trim(line[:n], " \n\x00"); len(text) > 0 {
		err = json.Unmarshal(text, &record)
		return record, err
	}
	return record, nil
}

// StopRequested returns the stop request, if there is one. One that is caught
// half written does not count until the next look.
func (s Status) StopRequested() (Record, bool) {
	request, err := s.Load(StopRequest)
	return request, err == nil && request.Ending != ""
}

// Store replaces the record in a slot, shortening its Detail to fit.
func (s Status) Store(slot Slot, record Record) error {
	for {
		text, err := json.Marshal(record)
		if err != nil {
			return err
		}
		if len(text) < slotSize {
			_, err = s.WriteAt(padded(text), int64(slot))
			return err
		}
		detail := []rune(record.Detail)
		record.Detail = string(detail[:len(detail)*3/4])
	}
}

func padded(text []byte) []byte {
	line := bytes.Repeat([]byte{' '}, slotSize)
	copy(line, text)
	line[slotSize-1] = '\n'
	return line
}

// Flock applies flock(2) to a file.
func Flock(file *os.File, how int) error {
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return os.NewSyscallError("flock "+file.Name(), err)
		}
	}
}
