package worktree

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Dogged does not use `git add`, which runs git inside every nested repository,
// under a configuration that an agent may have written.

// drift is how the files differ from the private index.
type drift struct {
	edited, deleted []string
	untracked       []string // not ignored or excluded; a nested repository ends in a slash
}

func (w *Worktree) scan(ctx context.Context) (drift, error) {
	var d drift
	err := together(
		func() error {
			entries, err := w.git.diff(ctx, "diff-files")
			for _, e := range entries {
				if e.Status == Deleted {
					d.deleted = append(d.deleted, e.Path)
				} else {
					d.edited = append(d.edited, e.Path)
				}
			}
			return err
		},
		func() (err error) {
			d.untracked, err = w.others(ctx)
			return err
		},
	)
	return d, err
}

// others lists untracked files. It drops the excluded ones itself, because a
// .gitignore can overrule the exclude file.
func (w *Worktree) others(ctx context.Context, options ...string) ([]string, error) {
	names, err := w.git.list(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, options...)...)
	return slices.DeleteFunc(names, newPathSet(w.state.Excluded).covers), err
}

// stage makes the private index hold the worktree's files.
func (w *Worktree) stage(ctx context.Context) error {
	d, err := w.scan(ctx)
	if err != nil {
		return err
	}
	if nested := slices.DeleteFunc(slices.Clone(d.untracked), isFileName); len(nested) > 0 {
		if err := w.openNested(ctx, nested); err != nil {
			return err
		}
		return w.stage(ctx)
	}
	if err := w.git.forPaths(ctx, d.deleted, "update-index", "--force-remove"); err != nil {
		return err
	}
	return w.git.add(ctx, slices.Concat(d.edited, d.untracked))
}

func (g git) add(ctx context.Context, names []string) error {
	return g.forPaths(ctx, names, "update-index", "--add", "--remove", "--replace")
}

// followTracking takes over the agent's `git add --force` and `git rm --cached`
// of ignored files, which the files alone do not show. Call stage afterwards.
func (w *Worktree) followTracking(ctx context.Context, previous string) error {
	theirs, err := os.Lstat(w.public("index"))
	ours, oursErr := os.Lstat(w.private("index"))
	if err != nil || oursErr != nil || !theirs.Mode().IsRegular() || theirs.ModTime().Equal(ours.ModTime()) {
		return oursErr
	}
	changes, err := w.git.with("GIT_INDEX_FILE="+w.public("index")).diff(ctx, "diff-index", "--cached", previous)
	if err != nil {
		return ctx.Err() // An index that the agent broke says nothing.
	}
	var added, removed []string
	excluded := newPathSet(w.state.Excluded)
	for _, c := range changes {
		if c.Status == Deleted {
			removed = append(removed, c.Path)
		} else if c.Status == Added && w.hasFile(c.Path) && !excluded.covers(c.Path) {
			added = append(added, c.Path)
		}
	}
	return errors.Join(w.git.forPaths(ctx, removed, "update-index", "--force-remove"), w.git.add(ctx, added))
}

// mendIndex rebuilds the private index from the branch if a power cut emptied
// it. That is cheaper than flushing it in every iteration.
func (w *Worktree) mendIndex(ctx context.Context) error {
	if file, err := os.Open(w.private("index")); err == nil {
		defer file.Close()
		var signature [4]byte
		if _, err := file.Read(signature[:]); err == nil && string(signature[:]) == "DIRC" {
			return nil
		}
	}
	head, err := w.Head(ctx)
	if err != nil {
		return err
	}
	g, err := w.aside(ctx, head.Tree)
	if err != nil {
		return err
	}
	changes, err := g.diff(ctx, "diff-tree", "-r", "--diff-filter=A", w.Start().Tree, head.Tree)
	var leaked []string // by a commit of the agent's
	excluded := newPathSet(w.state.Excluded)
	for _, c := range changes {
		if excluded.covers(c.Path) {
			leaked = append(leaked, c.Path)
		}
	}
	if err := errors.Join(err, g.forPaths(ctx, leaked, "update-index", "--force-remove")); err != nil {
		return err
	}
	return os.Rename(w.private("aside", "index"), w.private("index"))
}

func isFileName(name string) bool { return !strings.HasSuffix(name, "/") }

// openNested has git take nested repositories for plain folders, as it does once
// the index has a file in them. The next scan finds that file deleted.
func (w *Worktree) openNested(ctx context.Context, dirs []string) error {
	blob, err := w.git.text(ctx, "hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	var entries []string
	for _, dir := range dirs {
		entries = append(entries, "100644 "+blob+"\t"+dir+".dogged-placeholder")
	}
	return w.setEntries(ctx, entries)
}

// setEntries writes "mode object\tpath" entries to the index. Mode 0 removes one.
func (w *Worktree) setEntries(ctx context.Context, entries []string) error {
	return w.git.inputList(entries).run(ctx, "update-index", "-z", "--index-info")
}

// hasFile reports whether name is a file or link with only real folders above it.
func (w *Worktree) hasFile(name string) bool {
	for dir := range lineage(path.Dir(name)) {
		if !isDir(filepath.Join(w.Dir, dir)) {
			return false
		}
	}
	full := filepath.Join(w.Dir, name)
	return exists(full) && !isDir(full)
}

func (w *Worktree) currentTree(ctx context.Context) (string, error) {
	if err := w.stage(ctx); err != nil {
		return "", err
	}
	return w.git.text(ctx, "write-tree")
}

// forPaths runs a command on the given paths, if there are any.
func (g git) forPaths(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	return g.inputList(paths).run(ctx, append(args, "-z", "--stdin")...)
}

// checkOut puts files back as the index has them.
func (w *Worktree) checkOut(ctx context.Context, names []string) error {
	return w.git.forPaths(ctx, names, "checkout-index", "--force", "--index")
}

// removeFiles also removes the folders that it leaves empty.
func (w *Worktree) removeFiles(names []string) error {
	for _, name := range names {
		if err := removeAll(filepath.Join(w.Dir, name)); err != nil {
			return err
		}
		for dir := range lineage(path.Dir(path.Clean(name))) {
			if os.Remove(filepath.Join(w.Dir, dir)) != nil {
				break
			}
		}
	}
	return nil
}
