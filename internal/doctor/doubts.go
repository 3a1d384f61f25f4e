package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"dogged/internal/agent"
	"dogged/internal/config"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/worktree"
)

// Doubts names what is likely to waste a night on these tasks. None is an error: a program may be
// installed later, or only on another machine.
func Doubts(ctx context.Context, repo *worktree.Repo, cfg *config.Config, specs []task.Spec) []string {
	var agents, programs, copies []string
	for _, spec := range specs {
		for _, role := range policy.Executor.Options() {
			agents = append(agents, cfg.Candidates(role, spec.Routing)...)
		}
		programs = append(programs, leadingPrograms(spec)...)
		copies = append(copies, spec.Copy...)
	}
	var doubts []string
	for _, name := range distinct(agents) {
		if settings, _ := cfg.Agent(name); !isInstalled(settings) {
			doubts = append(doubts, fmt.Sprintf("The agent %s is not installed: see `dogged doctor`.", name))
		}
	}
	for _, program := range distinct(programs) {
		if !shellFinds(ctx, program) {
			doubts = append(doubts, fmt.Sprintf("sh cannot find %s, which a check or the metric runs.", program))
		}
	}
	for _, pattern := range distinct(copies) {
		if matches, _ := doublestar.Glob(os.DirFS(repo.Root), path.Clean(pattern), doublestar.WithNoFollow()); len(matches) == 0 {
			doubts = append(doubts, fmt.Sprintf("There is no %s to copy in %s.", pattern, repo.Root))
		}
	}
	return doubts
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// leadingProgram matches a bare name only. A path may be for the agent to write, and a later word
// may depend on what runs before it.
var leadingProgram = regexp.MustCompile(`^\s*(\w[\w.+-]*|\[\[)(\s|$)`)

func leadingPrograms(spec task.Spec) (programs []string) {
	if spec.Setup != "" { // it may install them
		return nil
	}
	for _, command := range append([]string{spec.Metric}, spec.Checks...) {
		if match := leadingProgram.FindStringSubmatch(command); match != nil {
			programs = append(programs, match[1])
		}
	}
	return programs
}

// shellFinds asks the shell only about what is not on PATH: its builtins and keywords.
func shellFinds(ctx context.Context, program string) bool {
	if _, err := exec.LookPath(program); err == nil {
		return true
	}
	return exec.CommandContext(ctx, "/bin/sh", "-c", `command -v "$0"`, program).Run() == nil
}

// isInstalled is also true where only a run can tell.
func isInstalled(settings agent.Config) bool {
	program := string(settings.Kind)
	if len(settings.Command) > 0 {
		program = settings.Command[0]
	}
	inWorktree := filepath.IsLocal(program) && filepath.Base(program) != program
	if settings.Kind == agent.OpenAI || inWorktree || settings.Env["PATH"] != "" {
		return true
	}
	_, err := exec.LookPath(program)
	return err == nil
}
