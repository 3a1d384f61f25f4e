package guidance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// ErrNoChange matches the error for a change that cannot be reverted, since it is not there.
var ErrNoChange = errors.New("`dogged prompts history` lists the changes")

// Change is a line that a prompt self-review added.
type Change struct {
	Commit string      `json:"commit"`
	TS     time.Time   `json:"ts"`
	Role   policy.Role `json:"role"`
	Line   string      `json:"line"`
	Why    string      `json:"why"`
	// Reverted says that a person took it back, and InUse that prompts still carry it.
	Reverted bool `json:"reverted"`
	InUse    bool `json:"in_use"`
}

// A commit's subject is one of these and a text: "executor: LINE", or "Revert COMMIT".
const (
	afterRole    = ": "
	revertPrefix = "Revert "
)

// Add commits a line to a role's guidance. The oldest that a self-review added makes room for it,
// if there are too many. Adding it again changes nothing.
func (s Store) Add(ctx context.Context, role policy.Role, line, why string) error {
	return s.edit(ctx, func(history []Change) (policy.Role, []string, string, error) {
		lines := s.lines(role)
		inUse := slices.DeleteFunc(history, func(c Change) bool { return c.Role != role || !c.InUse })
		if !s.Has(role, line) {
			if lines = append(lines, bullet(line)); len(inUse) >= mostLines {
				lines = without(lines, inUse[len(inUse)-1].Line)
			}
		}
		return role, lines, string(role) + afterRole + line + "\n\n" + task.Visible(why), nil
	})
}

func without(lines []string, line string) []string {
	return slices.DeleteFunc(lines, func(kept string) bool { return kept == bullet(line) })
}

// Revert takes back the change whose commit starts with prefix or, for "", the latest in use.
func (s Store) Revert(ctx context.Context, prefix string) (reverted Change, err error) {
	err = s.edit(ctx, func(history []Change) (policy.Role, []string, string, error) {
		i := slices.IndexFunc(history, func(c Change) bool { return c.InUse && strings.HasPrefix(c.Commit, prefix) })
		if i < 0 {
			return "", nil, "", fmt.Errorf("no such change is in use: %w", ErrNoChange)
		}
		reverted = history[i]
		return reverted.Role, without(s.lines(reverted.Role), reverted.Line), revertPrefix + reverted.Commit, nil
	})
	return reverted, err
}

// edit replaces one role's lines and commits that, with any edit that a person has made to them.
func (s Store) edit(ctx context.Context, change func([]Change) (role policy.Role, lines []string, message string, err error)) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(s.Dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	history, err := s.History(ctx)
	if err != nil {
		return err
	}
	role, lines, message, err := change(history)
	if err != nil {
		return err
	}
	file := fileName(role)
	if err := renameio.WriteFile(filepath.Join(s.Dir, file), []byte(strings.Join(lines, "")), 0o600, renameio.WithTempDir(s.Dir)); err != nil {
		return err
	}
	return s.commit(context.WithoutCancel(ctx), file, message) // a git that is killed leaves its locks
}

func (s Store) commit(ctx context.Context, file, message string) error {
	for _, args := range [][]string{{"init", "--quiet", "--template=", "--initial-branch=main"}, {"add", "--force", file}} {
		if _, err := s.git(ctx, args...); err != nil {
			return err
		}
	}
	staged, err := s.git(ctx, "diff", "--cached", "--name-only")
	if err == nil && staged != "" {
		_, err = s.git(ctx, "commit", "--quiet", "--cleanup=verbatim", "--message="+message)
	}
	return err
}

// History returns the self-reviews' changes, the latest first.
func (s Store) History(ctx context.Context) ([]Change, error) {
	changes := []Change{}
	if _, err := os.Stat(filepath.Join(s.Dir, ".git", "objects")); err != nil {
		return changes, nil //nolint:nilerr // nothing has been committed
	}
	log, err := s.git(ctx, "log", "--all", "-z", "--format=%H%n%cI%n%s%n%b")
	for entry := range strings.SplitSeq(log, "\x00") {
		fields := strings.SplitN(entry, "\n", 4)
		if len(fields) < 4 {
			continue
		}
		role, line, _ := strings.Cut(fields[2], afterRole)
		c := Change{Commit: fields[0], Role: policy.Role(role), Line: line, Why: strings.TrimSpace(fields[3])}
		if slices.Contains(c.Role.Options(), c.Role) {
			c.TS, _ = time.Parse(time.RFC3339, fields[1]) // git wrote it
			c.Reverted, c.InUse = strings.Contains(log, "\n"+revertPrefix+c.Commit), s.Has(c.Role, line)
			changes = append(changes, c)
		}
	}
	return changes, err
}

// git names its repository, so that it can never fall back on the user's, which is around it.
func (s Store) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = s.Dir, append(agent.Environ(),
		"GIT_DIR="+filepath.Join(s.Dir, ".git"), "GIT_WORK_TREE="+s.Dir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Dogged", "GIT_AUTHOR_EMAIL=dogged@localhost", "GIT_COMMITTER_NAME=Dogged", "GIT_COMMITTER_EMAIL=dogged@localhost")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w: %s", args[0], s.Dir, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(output), nil
}
