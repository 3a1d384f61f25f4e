// Package workbench runs a task's commands in its worktree: setup, checks and the metric. It
// decides what the sandbox shows them and the task's agents.
package workbench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dogged/internal/agent"
	"dogged/internal/config"
	"dogged/internal/proc"
	"dogged/internal/sandbox"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/internal/worktree"
)

// Sandbox says whether a workspace's commands run in the sandbox, and if not, why.
func Sandbox(cfg *config.Config) sandbox.Status {
	if cfg.Sandbox == config.SandboxOff {
		return sandbox.Status{Detail: "`sandbox: off` in " + config.FileName}
	}
	return sandbox.Probe()
}

// Bench is a worktree, set up to run one task's commands.
type Bench struct {
	*worktree.Worktree
	Spec task.Spec
	// Env is added to each command's environment.
	Env []string

	shop      Shop
	sandboxed bool
	jail      []string
}

// Shop is what all of a workspace's benches share.
type Shop struct {
	Workspace *workspace.Workspace
	Repo      *worktree.Repo
	Pool      *proc.Pool
	Config    *config.Source
}

// Bench returns the bench for a task in a worktree.
func (s Shop) Bench(tree *worktree.Worktree, spec task.Spec) (*Bench, error) {
	cfg := s.Config.Current()
	status := Sandbox(cfg)
	if cfg.Sandbox == config.SandboxRequired && !status.On {
		return nil, errors.New("the sandbox is required and does not work: " + status.Detail)
	}
	return &Bench{
		Worktree: tree, Spec: spec, Env: append(tree.Env(), "DOGGED_TASK_ID="+spec.ID),
		shop: s, sandboxed: status.On,
	}, nil
}

// Sandboxed reports whether the bench's jails are real.
func (b *Bench) Sandboxed() bool { return b.sandboxed }

// Jail returns the sandbox for what may write to the worktree, or nil if it is off. The paths to
// reveal are an agent's own credentials.
func (b *Bench) Jail(reveal ...string) []string {
	if !b.sandboxed || (b.jail != nil && len(reveal) == 0) {
		return b.jail
	}
	policy := b.shop.readOnlyPolicy(reveal)
	writable, readOnly := b.SandboxPaths()
	policy.Writable = slices.Concat(writable, []string{b.Dir})
	policy.ReadOnly = append(policy.ReadOnly, readOnly...)
	if len(reveal) > 0 {
		return policy.Jail()
	}
	b.jail = policy.Jail()
	return b.jail
}

// ReadOnlyJail returns the sandbox for commanders, critics and reporters, or nil if it is off.
func (s Shop) ReadOnlyJail(reveal ...string) []string {
	if !Sandbox(s.Config.Current()).On {
		return nil
	}
	return s.readOnlyPolicy(reveal).Jail()
}

// private lists what no command may see.
func (s Shop) private() []string {
	home, _ := os.UserHomeDir() // with none, there is nothing in it to hide
	return append(sandbox.TemporalKeys(home), s.Workspace.SecretsDir(), s.Workspace.StateDir())
}

func (s Shop) readOnlyPolicy(reveal []string) sandbox.Policy {
	policy := sandbox.Policy{
		Hidden:   s.private(),
		ReadOnly: []string{s.Repo.Root, s.Repo.CommonDir, s.Workspace.Home},
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, store := range sandbox.Credentials(home) {
			if slices.Contains(reveal, store) || slices.Contains(reveal, "~"+strings.TrimPrefix(store, home)) {
				policy.ReadOnly = append(policy.ReadOnly, store)
			} else {
				policy.Hidden = append(policy.Hidden, store)
			}
		}
		policy.ReadOnly = append(policy.ReadOnly, sandbox.StartupFiles(home)...)
	}
	return policy
}

// excerptBytes is how much of a command's output goes into a prompt or a history.
const excerptBytes = 3_000

func (b *Bench) command(dir, command string) proc.Spec {
	return proc.Spec{
		Dir: dir, Argv: []string{"/bin/sh", "-c", command}, Env: slices.Concat(agent.Environ(), b.Env), WorkDir: b.Dir,
		MergeOutput: true, Timeout: time.Duration(b.Spec.Timeout), Jail: b.Jail(),
	}
}

func (b *Bench) run(ctx context.Context, spec proc.Spec) (task.CheckResult, error) {
	result := task.CheckResult{Command: task.Clip(spec.Argv[len(spec.Argv)-1], 300)}
	exit, err := b.shop.Pool.Run(ctx, spec)
	switch {
	case err != nil:
		return result, err
	case exit.Err() != nil:
		return result, exit.Err()
	case exit.Ending == proc.TimedOut:
		result.Ending = "a timeout after " + b.Spec.Timeout.String()
	case exit.Ending != proc.Exited:
		result.Ending = exit.Detail
	case exit.Code != 0:
		result.Ending = fmt.Sprintf("exit code %d", exit.Code)
	}
	result.Output, err = proc.Tail(filepath.Join(spec.Dir, proc.StdoutFile), excerptBytes)
	return result, err
}

// SetupError says that a task's setup command failed.
type SetupError struct{ task.CheckResult }

func (e *SetupError) Error() string {
	return fmt.Sprintf("setup ended with %s: %s", e.Ending, task.LastLine(e.Output, 300))
}

// Setup runs the task's setup, with its log in dir, unless this worktree has had it.
func (b *Bench) Setup(ctx context.Context, dir string) error {
	if !b.NeedsSetup() {
		return nil
	}
	if b.Spec.Setup == "" {
		return b.FinishSetup(ctx)
	}
	result, err := b.run(ctx, b.command(filepath.Join(dir, "setup"), b.Spec.Setup))
	if err != nil {
		return err
	}
	if result.Ending != "" {
		return &SetupError{result}
	}
	return b.FinishSetup(ctx)
}

// Perform runs a command that a person approved, at most once for a dir. Such acts need the user's
// credentials and may push, so only Dogged's own secret and files are kept from it.
func (b *Bench) Perform(ctx context.Context, dir, command string) (task.CheckResult, error) {
	spec := b.command(dir, command)
	spec.Once, spec.Env = true, append(agent.Environ(), "DOGGED_TASK_ID="+b.Spec.ID)
	if b.sandboxed {
		spec.Jail = sandbox.Policy{Hidden: b.shop.private(), ReadOnly: []string{b.shop.Workspace.Dir()}}.Jail()
	}
	return b.run(ctx, spec)
}
