package agent

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

var withheldPrefixes = []string{"DOGGED_", "TEMPORAL_"}

var withheldVariables = []string{
	// These would aim git at another repository than the worktree.
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_IMPLICIT_WORK_TREE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH",
	// A CLI sets these for its children; another that sees them believes itself nested.
	"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_SESSION_ID",
	"CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_EXECPATH", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE",
	"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_THREAD_ID", "CODEX_CI",
	"OPENCODE", "OPENCODE_PID", "OPENCODE_CLIENT",
	"GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_IDE_SERVER_PORT", "GEMINI_CLI_IDE_WORKSPACE_PATH",
	"COPILOT_CLI", "COPILOT_AGENT_SESSION_ID", "COPILOT_LOADER_PID", "COPILOT_RUN_APP",
}

// Environ is Dogged's environment without what agents and checks must not inherit:
// Dogged's and Temporal's settings, git's idea of the current repository, and the
// marks of an enclosing agent CLI.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(withheldVariables, name) ||
			slices.ContainsFunc(withheldPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
}

// environ is the run's environment. Of two entries with one name, the later counts.
func (r Request) environ() []string {
	env := Environ()
	for _, name := range slices.Sorted(maps.Keys(r.Config.Env)) {
		env = append(env, name+"="+r.Config.Env[name])
	}
	return append(append(env, r.Env...),
		"PWD="+r.WorkDir,
		"DOGGED_ROLE="+r.Role,
		"DOGGED_STEP="+r.Step,
		"DOGGED_TASK_ID="+r.TaskID,
		"DOGGED_ITERATION="+strconv.Itoa(r.Iteration),
		"DOGGED_APPROACH="+r.Approach,
	)
}

// getenv reads a variable as the agent will see it.
func (r Request) getenv(name string) string {
	for _, entry := range slices.Backward(r.environ()) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
