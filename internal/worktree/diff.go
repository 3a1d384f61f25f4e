package worktree

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Status says what happened to a file.
type Status string

// A renamed file is one Deleted and one Added.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Deleted  Status = "deleted"
)

// Change is one file that a task changed.
type Change struct {
	Path   string
	Status Status
}

// DiffOptions shape the output of Diff.
type DiffOptions struct {
	Stat bool // a line for each file, and no patch
}

// Diff writes what a task has changed since its start. It needs only the
// task's branch, and returns ErrNoBranch if there is none.
func (r *Repo) Diff(ctx context.Context, taskID string, w io.Writer, o DiffOptions) error {
	start, tip, err := r.taskRange(ctx, taskID)
	if err != nil {
		return err
	}
	format := "--patch"
	if o.Stat {
		format = "--stat"
	}
	readable := r.git.with(configEnv(append([]setting{{"core.quotePath", "false"}}, ownSettings...)...)...)
	return readable.stream(ctx, w, "diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", format, start, tip)
}

// Changes lists the files that a task has changed since its start.
func (r *Repo) Changes(ctx context.Context, taskID string) ([]Change, error) {
	start, tip, err := r.taskRange(ctx, taskID)
	if err != nil {
		return nil, err
	}
	entries, err := r.git.diff(ctx, "diff-tree", "-r", start, tip)
	var changes []Change
	for _, entry := range entries {
		changes = append(changes, entry.Change)
	}
	return changes, err
}

type diffEntry struct {
	Change
	before string // the old mode and object, both zeros for an addition
}

// diff runs one of git's diff-* commands and reads its raw format.
func (g git) diff(ctx context.Context, command string, args ...string) ([]diffEntry, error) {
	fields, err := g.list(ctx, append([]string{command, "--raw", "-z", "--ignore-submodules=dirty"}, args...)...)
	if err != nil {
		return nil, err
	}
	var entries []diffEntry
	for pair := range slices.Chunk(fields, 2) {
		info := strings.Fields(pair[0][1:]) // :oldmode newmode oldobject newobject status
		entry := diffEntry{Change{pair[1], Modified}, info[0] + " " + info[2]}
		switch info[4] {
		case "A":
			entry.Status = Added
		case "D":
			entry.Status = Deleted
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

var testPath = regexp.MustCompile(`(?i:(^|/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)/` +
	`|(^|/)(test_[^/]*|(conftest|tests?)\.[^/.]+)$` +
	`|[._-](tests?|spec)\.[^/.]+$)` +
	`|[a-z0-9](Tests?|Spec)\.[^/.]+$`)

// IsTest reports whether a path is named the way that tests and their data usually are.
func IsTest(path string) bool { return testPath.MatchString(path) }
