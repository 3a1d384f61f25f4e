// Package export writes the files in .dogged/ that people and scripts read. They are copies of
// the ledger, replaced atomically and never read back.
package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/workspace"
)

// Exporter keeps one workspace's files up to date. Only the host has one.
type Exporter struct {
	Workspace *workspace.Workspace
	Ledger    *ledger.Ledger
	Config    *config.Source

	// taskFiles keeps two writers from one task's files.
	taskFiles sync.Mutex
	// registry is one more than the version last exported.
	registry int64
}

// All brings every file up to date. It is not for concurrent use.
func (e *Exporter) All() error {
	stale, err := e.Ledger.WithStaleFiles()
	for _, t := range stale {
		err = errors.Join(err, e.Task(t.ID))
	}
	return errors.Join(err, e.attemptLog(), e.antiPatterns(), e.state())
}

// Task writes the files of a task that has ended, or takes them back from one that has reopened.
func (e *Exporter) Task(id string) error {
	e.taskFiles.Lock()
	defer e.taskFiles.Unlock()
	detail, err := ReadDetail(e.Ledger, id)
	if err != nil || detail.StaleFiles == 0 {
		return err
	}
	attempts := filepath.Join(e.Workspace.DataDir(), "attempts", id+".jsonl")
	result := filepath.Join(e.Workspace.Artifacts(id), ResultFile)
	if detail.Phase == policy.Ended {
		err = errors.Join(writeLines(attempts, detail.Attempts), writeResult(result, detail))
	} else {
		err = errors.Join(remove(attempts), remove(result))
	}
	if err != nil {
		return err
	}
	return e.Ledger.Exported(detail.Task)
}

func (e *Exporter) path(name string) string { return filepath.Join(e.Workspace.DataDir(), name) }

func (e *Exporter) attemptLog() error {
	rows, err := e.Ledger.OpenAttempts()
	if err != nil {
		return err
	}
	return writeLines(e.path("attempt-log.jsonl"), rows)
}

func (e *Exporter) state() error {
	state, err := ReadState(e.Workspace, e.Ledger, e.Config.Current())
	if err != nil {
		return err
	}
	return writeLines(e.path("dashboard-state.json"), []State{state})
}

// Registry is the anti-pattern registry as its file holds it.
type Registry struct {
	Version int                `json:"version"`
	Entries []task.AntiPattern `json:"entries"`
}

// ReadRegistry reads the registry from the ledger.
func ReadRegistry(l *ledger.Ledger) (Registry, error) {
	entries, err := l.AntiPatterns()
	return Registry{Version: 1, Entries: entries}, err
}

func (e *Exporter) antiPatterns() error {
	version, err := e.Ledger.RegistryVersion()
	if err != nil || e.registry == version+1 {
		return err
	}
	registry, err := ReadRegistry(e.Ledger)
	if err != nil {
		return err
	}
	archive, err := e.Ledger.ArchivedAntiPatterns()
	if err != nil {
		return err
	}
	err = errors.Join(
		writeLines(e.path("factory-state.antipatterns.json"), []Registry{registry}),
		writeLines(e.path("antipatterns-archive.jsonl"), archive))
	if err == nil {
		e.registry = version + 1
	}
	return err
}

func writeLines[T any](path string, rows []T) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return WriteFile(path, lines.Bytes())
}

// WriteFile replaces a file in one step, so that a reader never sees part of it. Two writers must
// not share a path: the temporary name is fixed, so that crashes leave no pile of them.
func WriteFile(path string, data []byte) error {
	dir, name := filepath.Split(path)
	partial := filepath.Join(dir, "."+name+".partial")
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = os.WriteFile(partial, data, 0o600)
	}
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
