package agent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// inputFiles holds the files that a CLI's flags name, while it runs. They lie
// beside the run's folder, since proc moves that aside when it restarts a run.
// After an error the methods go on, and err says so.
type inputFiles struct {
	dir string
	err error
}

func filesOf(req Request) *inputFiles {
	return &inputFiles{dir: filepath.Clean(req.RunDir) + ".input"}
}

// write leaves an identical file alone, since a live run may be reading it.
func (f *inputFiles) write(name string, content []byte) string {
	path := filepath.Join(f.folder(), name)
	if old, err := os.ReadFile(path); err != nil || string(old) != string(content) {
		f.err = errors.Join(f.err, os.WriteFile(path, content, 0o644))
	}
	return path
}

// folder is where the files are, which holds nothing that an agent wrote.
func (f *inputFiles) folder() string {
	f.err = errors.Join(f.err, os.MkdirAll(f.dir, 0o755))
	return f.dir
}

// scratchLink leads to the temporary folder, for whoever collects the run.
const scratchLink = "scratch"

// writable names a file in a private temporary folder, which a jailed CLI can write to.
func (f *inputFiles) writable(name string) string {
	scratch, err := os.Readlink(filepath.Join(f.dir, scratchLink))
	if err == nil {
		err = os.MkdirAll(scratch, 0o700) // A restart of the machine may have cleared it.
	} else if scratch, err = os.MkdirTemp("", "dogged-agent-"); err == nil {
		err = os.Symlink(scratch, filepath.Join(f.folder(), scratchLink))
	}
	f.err = errors.Join(f.err, err)
	return filepath.Join(scratch, name)
}

// alias gives a file a second name, free of the odd characters of the workspace's path.
func (f *inputFiles) alias(path string) string {
	alias := f.writable(filepath.Base(path))
	if err := os.Symlink(path, alias); !errors.Is(err, fs.ErrExist) {
		f.err = errors.Join(f.err, err)
	}
	return alias
}

// remove is best effort: what it leaves is small and does no harm.
func (f *inputFiles) remove() {
	if scratch, err := os.Readlink(filepath.Join(f.dir, scratchLink)); err == nil {
		_ = os.RemoveAll(scratch)
	}
	_ = os.RemoveAll(f.dir)
}
