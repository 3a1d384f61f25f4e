package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The author of all that Dogged and its agents commit.
const ownName, ownEmail = "Dogged", "dogged@localhost"

// setting is one git configuration value.
type setting struct{ key, value string }

// unattended is what git needs to commit with nobody there.
var unattended = []setting{
	{"user.name", ownName},
	{"user.email", ownEmail},
	{"commit.gpgSign", "false"},
	{"tag.gpgSign", "false"},
	{"core.fsmonitor", ""}, // Before git 2.36, "false" names a program.
	{"core.fsync", "objects,reference"},
	{"core.safecrlf", "false"},
	{"gc.auto", "0"},
	{"maintenance.auto", "false"},
}

// ownSettings apply to all of Dogged's own git.
var ownSettings = slices.Concat(unattended, []setting{
	{"author.name", ownName},
	{"author.email", ownEmail},
	{"committer.name", ownName},
	{"committer.email", ownEmail},
	{"core.hooksPath", os.DevNull},
	{"core.logAllRefUpdates", "false"},
	{"log.showSignature", "false"},
	{"submodule.recurse", "false"},
})

// ownIndexSettings keep Dogged's indexes whole, in one file, and alert to every edit.
var ownIndexSettings = slices.Concat(ownSettings, []setting{
	{"core.sparseCheckout", "false"},
	{"core.splitIndex", "false"},
	{"core.untrackedCache", "false"},
	{"core.ignoreStat", "false"},
	{"core.trustctime", "true"},
	{"core.checkStat", "default"},
})

// installVariables say where git and its configuration files are, and so are inherited.
var installVariables = []string{"GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}

// repositoryVariables would point git at another repository.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
}

func configEnv(settings ...setting) []string {
	env := []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return env
}

func environWithout(drop func(name string) bool) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return drop(name)
	})
}

func ownEnv() []string {
	env := environWithout(func(name string) bool {
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(installVariables, name)
	})
	return append(env, "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
}

func userEnv() []string {
	return environWithout(func(name string) bool { return slices.Contains(repositoryVariables, name) })
}

// git is one way of running the git program. Its methods return changed copies.
type git struct {
	program    string
	dir        string
	env        []string
	stdin      string
	lock       *os.File // inherited, so that a git that outlives Dogged still holds it
	foreground bool     // may ask for a passphrase on the terminal
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) in(workTree string) git {
	g.dir = workTree
	return g.with("GIT_WORK_TREE=" + workTree)
}

func (g git) input(text string) git {
	g.stdin = text
	return g
}

// inputList feeds git a list in the form of its -z option.
func (g git) inputList(items []string) git {
	if len(items) == 0 {
		return g
	}
	return g.input(strings.Join(items, "\x00") + "\x00")
}

func (g git) stream(ctx context.Context, stdout io.Writer, args ...string) error {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, g.program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = g.dir, g.env, stdout, &stderr
	if g.stdin != "" {
		cmd.Stdin = strings.NewReader(g.stdin)
	}
	if g.lock != nil {
		cmd.ExtraFiles = []*os.File{g.lock}
	}
	// Out of reach of signals to Dogged's group, and given time to remove its locks.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !g.foreground}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second

	err := cmd.Run()
	command := args[0]
	if command == "-c" {
		command = args[slices.IndexFunc(args, func(arg string) bool { return arg != "-c" && !strings.Contains(arg, "=") })]
	}
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // A hook may leave a daemon on git's output.
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", command, ctx.Err())
	default:
		return fmt.Errorf("git %s: %s (%w)", command, strings.TrimSpace(stderr.String()), err)
	}
}

func (g git) run(ctx context.Context, args ...string) error {
	return g.stream(ctx, nil, args...)
}

// text returns git's output without the final newline.
func (g git) text(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// list returns the output of a command that was given -z.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.text(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// answeredNo reports whether git exited 1, by which queries say "no" or "none".
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// allowNo drops the error of a query that found nothing.
func allowNo[T any](result T, err error) (T, error) {
	if answeredNo(err) {
		return result, nil
	}
	return result, err
}

// together runs two steps at once and waits for both.
func together(first, second func() error) error {
	done := make(chan error)
	go func() { done <- second() }()
	return errors.Join(first(), <-done)
}
