package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// The files here are those of gitrepository-layout(5). Dogged writes them
// itself because `git worktree add` reads every other worktree, which grows
// slow, and fails when it meets one that is half made.

// linkFiles stay as Dogged wrote them.
var linkFiles = []string{"commondir", "gitdir", "config.worktree"}

// makePrivate makes the private git folder. Git wants a HEAD there; Dogged never uses it.
func (w *Worktree) makePrivate() error {
	if err := os.MkdirAll(w.private(), 0o777); err != nil {
		return err
	}
	return errors.Join(
		ensureFile(w.private("commondir"), "../..\n"),
		ensureFile(w.private("HEAD"), "ref: refs/dogged/unborn\n"),
	)
}

func (w *Worktree) publicHead() string {
	if w.taskID == "" {
		return w.Start().Commit + "\n"
	}
	return "ref: " + branchRef(w.taskID) + "\n"
}

// link ties Dir and the public git folder together, mending what differs.
// It is safe while an agent runs.
func (w *Worktree) link() error {
	if err := os.MkdirAll(w.public(), 0o777); err != nil {
		return err
	}
	if !exists(w.public("HEAD")) {
		if err := errors.Join(w.publishIndex(), ensureFile(w.public("HEAD"), w.publicHead())); err != nil {
			return err
		}
	}
	realDir, err := filepath.EvalSymlinks(w.Dir)
	if err != nil {
		return err
	}
	return errors.Join(
		ensureFile(w.public("commondir"), "../..\n"),
		ensureFile(w.public("config.worktree"), "[core]\n\tbare = false\n"),
		ensureFile(w.public("gitdir"), filepath.Join(realDir, ".git")+"\n"),
		ensureFile(filepath.Join(w.Dir, ".git"), "gitdir: "+w.public()+"\n"),
	)
}

// publish shows the next agent a clean status on the task's branch. Locks and
// whatever is left of a merge, rebase or bisection go.
func (w *Worktree) publish() error {
	if err := w.link(); err != nil {
		return err
	}
	entries, err := os.ReadDir(w.public())
	if err != nil {
		return err
	}
	stay := append([]string{"HEAD", "index", "logs", "modules", "locked"}, linkFiles...)
	for _, entry := range entries {
		if !slices.Contains(stay, entry.Name()) {
			err = errors.Join(err, removeAll(w.public(entry.Name())))
		}
	}
	return errors.Join(err, ensureFile(w.public("HEAD"), w.publicHead()), w.publishIndex())
}

func (w *Worktree) publishIndex() error {
	return copyIndex(w.private("index"), w.public("index"))
}

// copyIndex keeps the file's time, by which git knows which entries to distrust.
func copyIndex(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	// Renaming over a file makes ext4 flush the new one, which a copy can do without.
	if err := removeAll(to); err != nil {
		return err
	}
	if err := replaceFile(to, source, info.Mode()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
