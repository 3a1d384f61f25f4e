package worktree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
)

func checkCopy(patterns []string) error {
	for _, pattern := range patterns {
		if !filepath.IsLocal(pattern) {
			return fmt.Errorf("copy: %q is not a path inside the checkout", pattern)
		}
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("copy: %q is not a valid glob", pattern)
		}
	}
	return nil
}

// copier copies what a worktree lacks from the checkout, and cannot leave either.
type copier struct{ from, to *os.Root }

// copyUntracked returns the files and folders that it added to the worktree.
// A pattern may match nothing.
func copyUntracked(checkout, worktree string, patterns []string) ([]string, error) {
	from, err := os.OpenRoot(checkout)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := os.OpenRoot(worktree)
	if err != nil {
		return nil, err
	}
	defer to.Close()

	var added []string
	for _, pattern := range patterns {
		matches, err := doublestar.Glob(from.FS(), path.Clean(pattern), doublestar.WithNoFollow())
		for _, match := range matches {
			copied, copyErr := copier{from, to}.copy(match)
			added, err = append(added, copied...), errors.Join(err, copyErr)
		}
		if err != nil {
			return nil, fmt.Errorf("copy %q: %w", pattern, err)
		}
	}
	return added, nil
}

func (c copier) copy(name string) ([]string, error) {
	for p := range lineage(name) {
		if path.Base(p) == ".git" || p == ".dogged" {
			return nil, nil
		}
	}
	source, err := c.from.Lstat(name)
	if err != nil {
		return nil, err
	}
	if target, err := c.to.Lstat(name); err == nil {
		if source.IsDir() && target.IsDir() {
			return c.copyEntries(name)
		}
		return nil, nil
	}
	if err := c.to.MkdirAll(path.Dir(name), 0o777); err != nil {
		return nil, err
	}
	switch source.Mode().Type() {
	case fs.ModeDir:
		if err = c.to.Mkdir(name, source.Mode().Perm()|0o700); err == nil {
			_, err = c.copyEntries(name)
		}
	case fs.ModeSymlink:
		err = c.copyLink(name)
	case 0:
		err = c.copyFile(name, source.Mode().Perm())
	}
	return []string{name}, err
}

func (c copier) copyEntries(dir string) ([]string, error) {
	entries, err := fs.ReadDir(c.from.FS(), dir)
	var added []string
	for _, entry := range entries {
		copied, err := c.copy(path.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		added = append(added, copied...)
	}
	return added, err
}

func (c copier) copyLink(name string) error {
	target, err := c.from.Readlink(name)
	if err != nil {
		return err
	}
	return c.to.Symlink(target, name)
}

func (c copier) copyFile(name string, mode fs.FileMode) error {
	source, err := c.from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := c.to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
