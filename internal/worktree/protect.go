package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// protection is a task's protect globs. As in a .gitignore, one with no slash
// matches at any depth, and one that matches a folder covers all that is in it.
type protection []string

func newProtection(globs []string) (protection, error) {
	var p protection
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("protect: %q is not a valid glob", glob)
		}
		if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
			glob = "**/" + glob
		}
		p = append(p, strings.TrimPrefix(path.Clean(glob), "/"))
	}
	return p, nil
}

func (p protection) covers(name string) bool {
	for candidate := range lineage(name) {
		// The literal comparison is for names like app/[id]/page.test.ts.
		if slices.ContainsFunc(p, func(glob string) bool { return glob == candidate || doublestar.MatchUnvalidated(glob, candidate) }) {
			return true
		}
	}
	return false
}

// undo is what must happen to the files to bring the protected ones back to Start.
type undo struct{ remove, restore []string }

// stageProtected stages the worktree, but the protected files as Start has them.
func (w *Worktree) stageProtected(ctx context.Context, p protection) (tree string, u undo, err error) {
	var hidden []string
	var changes []diffEntry
	writeTree := func() (err error) {
		tree, err = w.git.text(ctx, "write-tree")
		return err
	}
	if err := w.stage(ctx); err != nil {
		return "", u, err
	}
	if len(p) == 0 {
		err = writeTree()
		return tree, u, err
	}
	err = together(
		func() (err error) {
			if err = writeTree(); err == nil {
				changes, err = w.git.diff(ctx, "diff-tree", "-r", w.Start().Tree, tree)
			}
			return err
		},
		func() (err error) {
			hidden, err = w.hiddenAdditions(ctx, p)
			return err
		},
	)
	if err != nil {
		return "", u, err
	}
	u, entries := p.plan(changes)
	u.remove = append(u.remove, hidden...)
	if len(entries) > 0 {
		if err = w.setEntries(ctx, entries); err == nil {
			err = writeTree()
		}
	}
	return tree, u, err
}

// plan returns how to undo the protected among changes, in the files and in the index.
func (p protection) plan(changes []diffEntry) (u undo, entries []string) {
	for _, change := range changes {
		if !p.covers(change.Path) {
			continue
		}
		entries = append(entries, change.before+"\t"+change.Path)
		if change.Status == Added {
			u.remove = append(u.remove, change.Path)
		} else {
			u.restore = append(u.restore, change.Path)
		}
	}
	return u, entries
}

// hiddenAdditions finds new protected files that only a new ignore rule keeps
// out of sight. What Start ignores too, such as tests/__pycache__, is left alone.
func (w *Worktree) hiddenAdditions(ctx context.Context, p protection) ([]string, error) {
	ignored, err := w.others(ctx, "--ignored", "--directory")
	if err != nil {
		return nil, err
	}
	if ignored, err = w.notIgnoredAtStart(ctx, ignored); err != nil {
		return nil, err
	}
	var found []string
	excluded := newPathSet(w.state.Excluded)
	for _, top := range ignored {
		err := filepath.WalkDir(filepath.Join(w.Dir, top), func(full string, entry fs.DirEntry, err error) error {
			name := strings.TrimPrefix(full, w.Dir+"/")
			if err == nil && !entry.IsDir() && p.covers(name) && !excluded.covers(name) {
				found = append(found, name)
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	return w.notIgnoredAtStart(ctx, found)
}

func (w *Worktree) notIgnoredAtStart(ctx context.Context, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	rules, err := w.startRules(ctx)
	if err != nil {
		return nil, err
	}
	var queries []string
	for _, name := range names {
		queries = append(queries, "./"+name) // A leading colon would be pathspec magic.
	}
	ignored, err := allowNo(w.git.in(rules).inputList(queries).list(ctx, "check-ignore", "--no-index", "-z", "--stdin"))
	return slices.DeleteFunc(names, newPathSet(ignored).covers), err
}

// startRules returns a folder that holds only the .gitignore files of Start.
func (w *Worktree) startRules(ctx context.Context) (string, error) {
	dir := w.private("rules-" + w.Start().Tree)
	if isDir(dir) {
		return dir, nil
	}
	g, err := w.aside(ctx, w.Start().Tree)
	if err != nil {
		return "", err
	}
	names, err := g.list(ctx, "ls-files", "-z", ":(glob)**/.gitignore")
	if err := errors.Join(err, g.forPaths(ctx, names, "checkout-index")); err != nil {
		return "", err
	}
	return dir, os.Rename(g.dir, dir)
}
