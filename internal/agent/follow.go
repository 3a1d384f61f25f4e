package agent

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"dogged/internal/proc"
)

// The pause between looks at the output grows with the quiet, so that early
// signals are seen at once and an idle run costs next to nothing.
const (
	minPause = 20 * time.Millisecond
	maxPause = time.Second
	// maxGulp bounds one look, so that a flood cannot keep a cancellation waiting.
	maxGulp = 16 << 20
)

// follower feeds a run's growing output files to a transcript.
type follower struct {
	*transcript
	logs []followedLog
}

type followedLog struct {
	file  *os.File
	lines *lineWriter
}

func newFollower(p program, t *transcript, dir string) (*follower, error) {
	f := &follower{transcript: t}
	// stderr comes first, so that an answer found in the same look cancels a retry.
	if watcher, ok := p.(logWatcher); ok {
		if err := f.open(filepath.Join(dir, proc.StderrFile), func(line []byte) { t.addLog(watcher, line, time.Now()) }); err != nil {
			return nil, err
		}
	}
	if err := f.open(filepath.Join(dir, proc.StdoutFile), func(line []byte) { t.addOutput(p, line, time.Now()) }); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (t *transcript) addOutput(p program, line []byte, now time.Time) {
	if looksLikeEvent(line) {
		t.add(p.decode(line), now)
	}
}

func (t *transcript) addLog(watcher logWatcher, line []byte, now time.Time) {
	t.add(watcher.decodeLog(line[:min(len(line), maxErrorOutput)]), now)
}

func (f *follower) open(path string, each func(line []byte)) error {
	file, err := os.Open(path)
	if err == nil {
		f.logs = append(f.logs, followedLog{file, &lineWriter{each: each}})
	}
	return err
}

func (f *follower) close() {
	for _, log := range f.logs {
		log.file.Close()
	}
}

// look reads what is new, and says whether there was any and whether that was all.
func (f *follower) look() (fresh, caughtUp bool, err error) {
	for _, log := range f.logs {
		n, err := io.CopyN(log.lines, log.file, maxGulp)
		if !errors.Is(err, io.EOF) {
			return true, false, err
		}
		fresh = fresh || n > 0
	}
	return fresh, true, nil
}

// follow watches run until it ends or ctx does, and stops it when there is reason to.
func (f *follower) follow(ctx context.Context, run *proc.Run, req Request) error {
	lastOutput, stopped := time.Now(), false
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-run.Done():
			return nil
		case <-timer.C:
		}
		fresh, caughtUp, err := f.look()
		if err != nil {
			return err
		}
		now := time.Now()
		if fresh {
			lastOutput = now
		}
		if !caughtUp {
			timer.Reset(0)
			continue
		}
		quiet := now.Sub(lastOutput)
		if reason := f.reasonToStop(req, now, quiet); reason != nil && !stopped {
			run.Stop(reason.encode())
			stopped = true
		}
		timer.Reset(min(max(quiet/50, minPause), maxPause))
	}
}

// finish reads the rest of an ended run's output.
func (f *follower) finish() error {
	for _, log := range f.logs {
		if _, err := io.Copy(log.lines, log.file); err != nil {
			return err
		}
		log.lines.flush()
	}
	return nil
}
