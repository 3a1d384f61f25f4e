// Package workspace knows where Dogged keeps its files for one repository, and which process
// serves it.
package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// Workspace is the set of places that belong to one repository.
type Workspace struct {
	// Root is the user's checkout.
	Root string
	// Home is outside every repository. It holds the secrets and worktrees of all workspaces.
	Home string
	// ID and Secret are set by Init.
	ID     string
	Secret string
}

// At returns the workspace of the checkout at root. It creates nothing.
func At(root string) (*Workspace, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("find a place for worktrees: %w", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return &Workspace{Root: root, Home: filepath.Join(state, "dogged")}, nil
}

// Dir returns .dogged/.
func (w *Workspace) Dir() string { return filepath.Join(w.Root, ".dogged") }

// DataDir returns the folder of the exported files.
func (w *Workspace) DataDir() string { return filepath.Join(w.Dir(), "data") }

// StateDir returns the folder of the databases and locks, which only Dogged reads.
func (w *Workspace) StateDir() string { return filepath.Join(w.Dir(), "state") }

// LedgerPath returns the ledger's file.
func (w *Workspace) LedgerPath() string { return filepath.Join(w.StateDir(), "ledger.db") }

// LogPath returns the file of the server's and the worker's own errors.
func (w *Workspace) LogPath() string { return filepath.Join(w.Dir(), "dogged.log") }

// ArtifactsDir returns the folder that holds each task's Artifacts.
func (w *Workspace) ArtifactsDir() string { return filepath.Join(w.Dir(), "artifacts") }

// Artifacts returns the folder of a task's prompts, logs and reports.
func (w *Workspace) Artifacts(taskID string) string { return filepath.Join(w.ArtifactsDir(), taskID) }

// EvidenceRef returns how records name a folder of a task's artifacts: relative to the root, so
// that it holds after a move.
func EvidenceRef(taskID, key string) string {
	return filepath.Join(".dogged", "artifacts", taskID, key)
}

// SecretsDir returns the folder that the sandbox hides.
func (w *Workspace) SecretsDir() string { return filepath.Join(w.Home, "secrets") }

// WorktreesDir returns the folder that holds each task's Worktree.
func (w *Workspace) WorktreesDir() string { return filepath.Join(w.Home, "worktrees", w.ID) }

// Worktree returns the folder in which a task works.
func (w *Workspace) Worktree(taskID string) string { return filepath.Join(w.WorktreesDir(), taskID) }

// Init makes the folders, the id and the secret where they are missing, and reads the last two.
func (w *Workspace) Init() error {
	if err := w.init(); err != nil {
		return fmt.Errorf("set up the workspace: %w", err)
	}
	return nil
}

func (w *Workspace) init() (err error) {
	for _, dir := range []string{w.StateDir(), w.SecretsDir()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	lock := w.lock("init")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	if _, err := readOrCreate(filepath.Join(w.Dir(), ".gitignore"), "*"); err != nil {
		return err
	}
	if err := w.identify(); err != nil {
		return err
	}
	w.Secret, err = readOrCreate(filepath.Join(w.SecretsDir(), w.ID), rand.Text()+rand.Text())
	return err
}

// identify reads the id. A moved workspace keeps it, and with it its worktrees. A copy gets a new
// one, so that it cannot work in the original's.
func (w *Workspace) identify() (err error) {
	fresh := strings.ToLower(rand.Text()[:12])
	idPath, rootPath := filepath.Join(w.StateDir(), "id"), filepath.Join(w.StateDir(), "root")
	if w.ID, err = readOrCreate(idPath, fresh); err != nil {
		return err
	}
	if w.ID == "" || strings.ContainsAny(w.ID, "./") {
		return fmt.Errorf("%s is damaged: delete it", idPath)
	}
	lastRoot, err := readOrCreate(rootPath, w.Root)
	if err != nil || lastRoot == w.Root {
		return err
	}
	lastIDPath := filepath.Join((&Workspace{Root: lastRoot}).StateDir(), "id")
	if lastID, _ := readLine(lastIDPath); lastID == w.ID && isAnotherFile(lastIDPath, idPath) {
		w.ID = fresh
		if err := writeLine(idPath, fresh); err != nil {
			return err
		}
	}
	return writeLine(rootPath, w.Root)
}

func isAnotherFile(path, ours string) bool {
	other, err := os.Stat(path)
	own, ownErr := os.Stat(ours)
	return err == nil && ownErr == nil && !os.SameFile(other, own)
}

func readOrCreate(path, line string) (string, error) {
	stored, err := readLine(path)
	if errors.Is(err, fs.ErrNotExist) {
		return line, writeLine(path, line)
	}
	return stored, err
}

func readLine(path string) (string, error) {
	data, err := os.ReadFile(path)
	return strings.TrimSuffix(string(data), "\n"), err
}

func writeLine(path, line string) error {
	return renameio.WriteFile(path, []byte(line+"\n"), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
