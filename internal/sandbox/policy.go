package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Policy says what a jail changes. The more specific path wins, and for the
// same path the stricter rule. Missing paths are ignored; symlinks are resolved.
type Policy struct {
	// Writable paths are exceptions within read-only or hidden folders.
	Writable []string
	// ReadOnly paths can be read, but not changed, moved or removed.
	ReadOnly []string
	// Hidden paths look empty.
	Hidden []string
}

// Jail returns the argv prefix for proc.Spec.Jail. It describes the files as
// they are now, so call it for each run.
func (p Policy) Jail() []string {
	return append([]string{bubblewrap()}, p.arguments()...)
}

type access int

const (
	writable access = iota
	readOnly
	hidden
)

type rule struct {
	access access
	folder bool
}

func (p Policy) arguments() []string {
	rules := p.rules()
	// Sorting puts a folder before what is in it, and later mounts cover earlier ones.
	paths := slices.Sorted(maps.Keys(rules))
	// The command is pid 1, so the jail lasts as long as it does, and no longer.
	args := slices.Concat([]string{"--unshare-pid", "--as-pid-1"}, capabilities(), []string{"--dev-bind", "/", "/"}, pins(rules))
	var seals []string
	for _, path := range paths {
		switch rule := rules[path]; {
		case rule.access == writable:
			args = append(args, "--bind", path, path)
		case rule.access == readOnly:
			args = append(args, "--ro-bind", path, path)
		case rule.folder:
			args = append(args, "--tmpfs", path)
			// Not before the end: exceptions within it need mount points made.
			seals = append(seals, "--remount-ro", path)
		default:
			args = append(args, "--dev-bind", os.DevNull, path)
		}
	}
	return slices.Concat(args, seals, []string{"--proc", "/proc", "--"})
}

// rules maps each real path to its strictest rule.
func (p Policy) rules() map[string]rule {
	rules, folders := map[string]rule{}, resolver{"/": "/"}
	for level, paths := range [][]string{writable: p.Writable, readOnly: p.ReadOnly, hidden: p.Hidden} {
		for _, path := range paths {
			info, err := os.Stat(path)
			if err != nil {
				continue
			}
			if resolved, err := folders.resolve(path); err == nil {
				rules[resolved] = rule{access(level), info.IsDir()}
			}
		}
	}
	return rules
}

// resolver is filepath.EvalSymlinks with a memory: a jail is worked out for every run, and its
// paths share most of their folders.
type resolver map[string]string

func (r resolver) resolve(path string) (resolved string, err error) {
	if path, err = filepath.Abs(path); err != nil || r[path] != "" {
		return r[path], err
	}
	if _, notALink := os.Readlink(path); notALink == nil {
		resolved, err = filepath.EvalSymlinks(path)
	} else if resolved, err = r.resolve(filepath.Dir(path)); err == nil {
		resolved = filepath.Join(resolved, filepath.Base(path))
	}
	if err == nil {
		r[path] = resolved
	}
	return resolved, err
}

// pins turns each folder above a guarded path into a mount point, which cannot
// be renamed. Otherwise a command could move the parent away and put its own
// files at the path, or leave a secret where the next jail does not hide it.
//
// The deepest come first, so each is covered by its parent's. A covered mount
// still pins its folder, but is no boundary for hard links and renames.
func pins(rules map[string]rule) []string {
	folders := map[string]bool{}
	for path, rule := range rules {
		if rule.access == writable {
			continue
		}
		for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
			if _, mounted := rules[dir]; !mounted {
				folders[dir] = true
			}
		}
	}
	var args []string
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		args = append(args, "--dev-bind", dir, dir)
	}
	return args
}

// capabilities leaves root only what it needs to work on other users' files
// and to start a nested sandbox, and nothing that could undo a mount or trace
// a process. Other users have none to begin with.
func capabilities() []string {
	args := []string{"--cap-drop", "ALL"}
	if os.Getuid() == 0 {
		for _, name := range []string{"CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_SETFCAP"} {
			args = append(args, "--cap-add", name)
		}
	}
	return args
}
