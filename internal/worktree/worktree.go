package worktree

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

// Worktree is the folder in which a task works. One value is not for concurrent
// use, but any number may be open on one task.
type Worktree struct {
	Dir string

	repo    *Repo
	taskID  string // empty for the scratch worktree of a merge, which has no branch
	git     git    // runs in Dir, on the private git folder
	state   state
	latest  string    // the commit that this value last put on the branch
	settled time.Time // when this value last knew the files to match the private index
}

// state is what Dogged remembers of a worktree. It is stored with gob, as file
// names need not be UTF-8.
type state struct {
	Dir      string
	Start    Snapshot
	Ready    bool     // false while the folder is being made or removed
	SetUp    bool     // FinishSetup has run in Dir
	Excluded []string // left by copy and setup: never committed, never tidied
	Remotes  []string
	Moving   string // a commit that the branch and files are on their way to
}

func (r *Repo) worktree(taskID, dir string) (*Worktree, error) {
	if !filepath.IsAbs(dir) {
		return nil, fmt.Errorf("the worktree folder %q is not an absolute path", dir)
	}
	w := &Worktree{Dir: filepath.Clean(dir), repo: r, taskID: taskID}
	settings := append([]setting{w.excludeSetting()}, ownIndexSettings...)
	w.git = r.git.in(w.Dir).with("GIT_DIR=" + w.private()).with(configEnv(settings...)...)
	return w, nil
}

// name has a sign in it so as not to meet the name of a user's own worktree.
func (w *Worktree) name() string { return "dogged+" + w.taskID }

// private returns a path in the git folder that only Dogged uses.
func (w *Worktree) private(name ...string) string {
	return filepath.Join(w.repo.CommonDir, "dogged", w.name(), filepath.Join(name...))
}

// public returns a path in the git folder that agents and people use.
func (w *Worktree) public(name ...string) string {
	return filepath.Join(w.repo.CommonDir, "worktrees", w.name(), filepath.Join(name...))
}

func (w *Worktree) load() error {
	w.state = state{}
	content, err := os.ReadFile(w.private("state"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(content)).Decode(&w.state)
}

func (w *Worktree) save() error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(w.state); err != nil {
		return err
	}
	return renameio.WriteFile(w.private("state"), content.Bytes(), 0o644, renameio.WithTempDir(w.private()))
}

// locked runs do as the only user of the private git folder, with fresh state.
func (w *Worktree) locked(ctx context.Context, do func() error) error {
	return withFileLock(ctx, w.private()+".lock", func(lock *os.File) error {
		w.git.lock = lock
		defer func() { w.git.lock = nil }()
		if err := errors.Join(w.load(), os.RemoveAll(w.private("index.lock"))); err != nil {
			return err
		}
		return do()
	})
}

// change is locked for operations on a prepared worktree.
func (w *Worktree) change(ctx context.Context, do func() error) error {
	return w.locked(ctx, func() error {
		if !w.state.Ready || !isDir(w.Dir) {
			return fmt.Errorf("the worktree %s is gone", w.Dir)
		}
		if err := w.recover(ctx); err != nil {
			return err
		}
		return do()
	})
}

// recover completes or mends what a crash left behind.
func (w *Worktree) recover(ctx context.Context) error {
	if err := w.mendIndex(ctx); err != nil {
		return err
	}
	return w.finishMove(ctx)
}

// Start returns what the task started from: its base, and the work it came after.
func (w *Worktree) Start() Snapshot { return w.state.Start }

// Head returns the tip of the task's branch.
func (w *Worktree) Head(ctx context.Context) (Snapshot, error) {
	head, err := w.head(ctx)
	return head.Snapshot, err
}

func (w *Worktree) head(ctx context.Context) (commitInfo, error) {
	if w.taskID == "" {
		return commitInfo{Snapshot: w.Start()}, nil
	}
	_, tip, err := w.repo.taskRange(ctx, w.taskID)
	if err != nil {
		return commitInfo{}, err
	}
	return w.repo.readCommit(ctx, tip)
}

func (w *Worktree) setBranch(ctx context.Context, commit string) error {
	if err := w.repo.writeRef(ctx, branchRef(w.taskID), commit); err != nil {
		return err
	}
	w.latest = commit
	return nil
}
