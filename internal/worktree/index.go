package worktree

import (
	"context"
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

// stage makes the private index hold the worktree's files, and those of forced
// that are there, ignored or not.
func (w *Worktree) stage(ctx context.Context, forced []string) error {
	d, err := w.scan(ctx)
	if err != nil {
		return err
	}
	if nested := slices.DeleteFunc(slices.Clone(d.untracked), isFileName); len(nested) > 0 {
		if err := w.openNested(ctx, nested); err != nil {
			return err
		}
		return w.stage(ctx, forced)
	}
	if err := w.git.forPaths(ctx, d.deleted, "update-index", "--force-remove"); err != nil {
		return err
	}
	forced = slices.DeleteFunc(slices.Clone(forced), func(name string) bool { return !w.hasFile(name) })
	return w.git.forPaths(ctx, slices.Concat(d.edited, d.untracked, forced), "update-index", "--add", "--remove", "--replace")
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
	if err := w.stage(ctx, nil); err != nil {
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
