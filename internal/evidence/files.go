package evidence

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// File is a prompt, a log, a report or a screenshot in a task's artifacts.
type File struct {
	// Name is the file's path within the task's artifacts.
	Name     string    `json:"name"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// IsReport reports whether the file is Markdown.
func (f File) IsReport() bool { return path.Ext(f.Name) == ".md" }

// IsScreenshot reports whether the file is an image.
func (f File) IsScreenshot() bool { return path.Ext(f.Name) == ".png" }

// Files returns the files in a task's artifacts that hold anything: the task's own first, then
// those of its runs, in order. It leaves out half-written files, and those that track a process.
func Files(artifacts string) ([]File, error) {
	files, err := walk(artifacts, func(name string) bool { return !strings.HasPrefix(name, ".") && path.Ext(name) != ".status" })
	inRun := func(f File) int { return min(strings.Count(f.Name, "/"), 1) }
	slices.SortStableFunc(files, func(a, b File) int { return inRun(a) - inRun(b) })
	return files, err
}

// walk lists the regular files that hold anything and whose last name is wanted.
func walk(artifacts string, wanted func(name string) bool) (files []File, err error) {
	err = fs.WalkDir(os.DirFS(artifacts), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !wanted(entry.Name()) {
			return ignoreMissing(err)
		}
		info, err := entry.Info()
		if err == nil && info.Size() > 0 {
			files = append(files, File{Name: name, Size: info.Size(), Modified: info.ModTime()})
		}
		return ignoreMissing(err)
	})
	return files, err
}

// Open opens a regular file in a task's artifacts. Any other name, such as one that leads out of
// them through a link, does not exist.
func Open(artifacts, name string) (*os.File, error) {
	missing := fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	root, err := os.OpenRoot(artifacts)
	if err != nil {
		return nil, missing
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, missing
	}
	return root.Open(name)
}
