// Package evidence reads a task's artifacts: its files as they are, and its logs as text for people.
package evidence

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"dogged/internal/agent"
	"dogged/internal/proc"
)

// Log is one output file of an agent, a check or another command.
type Log struct {
	File
	path string
}

// List returns the logs in a task's artifacts that hold anything, the last written last.
func List(artifacts string) ([]Log, error) {
	files, err := walk(artifacts, func(name string) bool { return name == proc.StdoutFile || name == proc.StderrFile })
	logs := make([]Log, len(files))
	for i, file := range files {
		logs[i] = Log{File: file, path: filepath.Join(artifacts, file.Name)}
	}
	slices.SortFunc(logs, func(a, b Log) int { return cmp.Or(a.Modified.Compare(b.Modified), cmp.Compare(a.Name, b.Name)) })
	return logs, err
}

// ignoreMissing is for a task that has not begun, and for runs that are moved aside meanwhile.
func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Copy writes the log's bytes from one offset to another in readable form, with no control
// characters.
func (l Log) Copy(w io.Writer, from, to int64) error {
	file, err := os.Open(l.path)
	if err != nil {
		return ignoreMissing(err)
	}
	defer file.Close()
	return agent.Readable(w, io.NewSectionReader(file, from, to-from))
}

// window is how far from an offset a line break is looked for.
const window = 64 << 10

// TailStart returns the offset of the first whole line in the log's last n bytes.
func (l Log) TailStart(n int64) int64 {
	if l.Size <= n {
		return 0
	}
	from := l.Size - n
	return from + int64(bytes.IndexByte(l.read(from, min(n/2, window)), '\n')+1)
}

// LastLineEnd returns the offset after the last whole line, for a log that is still being written.
func (l Log) LastLineEnd() int64 {
	from := max(0, l.Size-window)
	return from + int64(bytes.LastIndexByte(l.read(from, l.Size-from), '\n')+1)
}

func (l Log) read(from, n int64) []byte {
	file, err := os.Open(l.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(file, from, n)) // Copy reports a file that cannot be read
	return data
}
