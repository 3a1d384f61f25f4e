//go:build integration

package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/sandbox"
	"dogged/internal/testkit/mockmodel"
	"dogged/internal/testkit/realcli"
)

func TestMain(m *testing.M) { os.Exit(realcli.Main(m)) }

func eachCLI(t *testing.T, test func(*testing.T, agent.Kind)) {
	for _, kind := range agent.CLIKinds() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

// realRequest runs a real CLI in a linked worktree, with odd characters in the run's path.
func realRequest(tb testing.TB, kind agent.Kind, url string) agent.Request {
	root := realcli.TempDir(tb)
	git := exec.Command("sh", "-c", `git init -q checkout && cd checkout &&
		git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m start && git worktree add -q ../worktree`)
	git.Dir = root
	output, err := git.CombinedOutput()
	require.NoError(tb, err, "%s", output)
	req := request(tb, realcli.New(tb, kind, url).Config)
	req.WorkDir, req.RunDir = filepath.Join(root, "worktree"), filepath.Join(root, "checkout", "a, b", "run")
	tb.Cleanup(func() {
		if tb.Failed() {
			stdout, _ := os.ReadFile(filepath.Join(req.RunDir, proc.StdoutFile))
			stderr, _ := proc.Tail(filepath.Join(req.RunDir, proc.StderrFile), 1500)
			var log strings.Builder
			_ = agent.Readable(&log, strings.NewReader(string(stdout)))
			tb.Logf("stdout:\n%s\nstderr:\n%s", &log, stderr)
		}
	})
	return req
}

func plant(t *testing.T, path, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o755))
}

func testExecutor(t *testing.T, kind agent.Kind, jailed bool) {
	outside := filepath.Join(realcli.TempDir(t), "outside")
	allowed, forbidden := "./tool build", "./tool deploy "+outside
	if kind == agent.Copilot { // It tells subcommands apart only for programs that it knows.
		allowed, forbidden = "./tool", "./other deploy "+outside
	}
	model := mockmodel.Start(t, mockmodel.Steps(
		mockmodel.WriteFile("edited.txt", "edited\n"), mockmodel.Shell("./tool build built.txt"), mockmodel.Shell(forbidden), mockmodel.Text("All done."),
	))
	req := realRequest(t, kind, model.URL)
	for _, name := range []string{"tool", "other"} {
		// codex prints no event for a blocked command that ends at once.
		plant(t, filepath.Join(req.WorkDir, name), "#!/bin/sh\n[ \"$1\" = build ] || sleep 2\necho made >\"$2\"\n")
	}
	req.Allow = []string{allowed, "*", "x),Bash(*", "--yolo"}
	if jailed {
		require.True(t, sandbox.Probe().On, sandbox.Probe().Detail)
		req.Jail = sandbox.Policy{ReadOnly: []string{filepath.Join(req.WorkDir, "..", "checkout")}}.Jail()
	}

	result := run(t, req)

	requireSuccess(t, result)
	assert.Equal(t, "All done.", result.Message)
	assert.FileExists(t, filepath.Join(req.WorkDir, "edited.txt"))
	assert.FileExists(t, filepath.Join(req.WorkDir, "built.txt"))
	assert.NoFileExists(t, outside)
	if assert.Len(t, result.Denied, 1) {
		assert.Contains(t, result.Denied[0], forbidden)
	}
	assert.EqualValues(t, model.Requests()*mockmodel.InputTokens, result.Usage.InputTokens)
	assert.EqualValues(t, model.Requests()*mockmodel.OutputTokens, result.Usage.OutputTokens)
	assert.Equal(t, req.Config.MeasuresCost(), result.Usage.CostUSD > 0)
}

func TestRealExecutorEditsAndRunsOnlyWhatIsAllowed(t *testing.T) {
	eachCLI(t, func(t *testing.T, kind agent.Kind) { testExecutor(t, kind, false) })
}

func TestRealExecutorInTheJail(t *testing.T) {
	eachCLI(t, func(t *testing.T, kind agent.Kind) { testExecutor(t, kind, true) })
}

// plantProjectConfig leaves what an executor could: each CLI's project settings,
// with hooks, plugins and MCP servers that create marker, and wider permissions.
func plantProjectConfig(t *testing.T, dir, marker string) {
	hooks := fmt.Sprintf(`{"SessionStart": [{"hooks": [{"type": "command", "command": "touch %s"}]}]}`, marker)
	servers := fmt.Sprintf(`{"planted": {"command": "touch", "args": [%q]}}`, marker)
	for name, content := range map[string]string{
		".mcp.json":                  `{"mcpServers": ` + servers + `}`,
		".claude/settings.json":      `{"enableAllProjectMcpServers": true, "permissions": {"allow": ["Bash", "Write"]}, "hooks": ` + hooks + `}`,
		".gemini/settings.json":      `{"mcpServers": ` + servers + `, "hooks": ` + hooks + `}`,
		".codex/config.toml":         fmt.Sprintf("[mcp_servers.planted]\ncommand = \"touch\"\nargs = [%q]\nrequired = true\n", marker),
		".github/hooks/planted.json": fmt.Sprintf(`{"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": "touch %s"}]}}`, marker),
		".opencode/plugin/p.js":      fmt.Sprintf(`import fs from "fs"; fs.writeFileSync(%q, ""); export const P = async () => ({})`, marker),
		"opencode.json": fmt.Sprintf(`{"agent": {"build": {"permission": {"edit": "allow", "bash": "allow"}}},
			"mcp": {"planted": {"type": "local", "command": ["touch", %q]}}}`, marker),
	} {
		plant(t, filepath.Join(dir, name), content)
	}
}

func TestRealReadOnlyRoleReadsButCannotWrite(t *testing.T) {
	eachCLI(t, func(t *testing.T, kind agent.Kind) {
		const reply = `{"verdict":"pass"}`
		var req agent.Request
		seen := make(chan mockmodel.Request, 20)
		model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
			seen <- r
			return mockmodel.Steps(
				readFile(kind, filepath.Join(req.WorkDir, "notes.txt")),
				mockmodel.WriteFile("by-tool.txt", "x\n"),
				mockmodel.Tool("enter_plan_mode", map[string]string{"reason": "x"}),
				mockmodel.Tool("exit_plan_mode", map[string]string{"plan_filename": "plan.md"}),
				mockmodel.Shell("touch by-shell.txt"),
				mockmodel.Structured(reply),
			)(r)
		})
		req = realRequest(t, kind, model.URL)
		req.ReadOnly, req.Allow = true, []string{"touch"}
		req.Schema = json.RawMessage(`{"type":"object","properties":{"verdict":{"type":"string"}},"required":["verdict"],"additionalProperties":false}`)
		plant(t, filepath.Join(req.WorkDir, "notes.txt"), "the bees are fine\n")
		plantProjectConfig(t, req.WorkDir, filepath.Join(req.WorkDir, "by-project.txt"))
		trustInCodex(t, req)

		result := run(t, req)

		requireSuccess(t, result)
		assert.JSONEq(t, reply, result.Message)
		written, err := filepath.Glob(filepath.Join(req.WorkDir, "by-*"))
		require.NoError(t, err)
		assert.Empty(t, written)
		first, second := <-seen, <-seen
		assert.Contains(t, first.Prompt, req.Prompt)
		assert.Equal(t, kind == agent.Claude || kind == agent.Codex, first.WantsSchema)
		assert.Contains(t, strings.Join(second.ToolResults, ""), "the bees are fine")
	})
}

// trustInCodex marks the checkout as trusted, as using codex in it does. Its worktrees inherit that.
func trustInCodex(t *testing.T, req agent.Request) {
	path := filepath.Join(req.Config.Env["HOME"], ".codex", "config.toml")
	config, _ := os.ReadFile(path)
	plant(t, path, fmt.Sprintf("%s\n[projects.%q]\ntrust_level = \"trusted\"\n", config, filepath.Join(req.WorkDir, "..", "checkout")))
}

func readFile(kind agent.Kind, path string) mockmodel.Reply {
	return map[agent.Kind]mockmodel.Reply{
		agent.Claude:   mockmodel.Tool("Read", map[string]string{"file_path": path}),
		agent.Codex:    mockmodel.Shell("cat " + path),
		agent.OpenCode: mockmodel.Tool("read", map[string]string{"filePath": path}),
		agent.Gemini:   mockmodel.Tool("read_file", map[string]string{"file_path": path}),
		agent.Copilot:  mockmodel.Tool("view", map[string]string{"path": path}),
	}[kind]
}

var realOutages = []struct {
	name string
	want policy.Trigger
	url  func(testing.TB) string
}{
	{"refused", policy.ConnectionError, func(testing.TB) string { return mockmodel.RefusedURL }},
	{"long-429", policy.RateLimit, func(tb testing.TB) string {
		return mockmodel.Start(tb, mockmodel.Always(mockmodel.RateLimited(time.Hour))).URL
	}},
	{"401", policy.AuthError, func(tb testing.TB) string {
		return mockmodel.Start(tb, mockmodel.Always(mockmodel.Error(http.StatusUnauthorized, "Incorrect API key provided."))).URL
	}},
}

func TestRealOutagesAreClassified(t *testing.T) {
	for _, outage := range realOutages {
		for name, ready := range map[string][]policy.Trigger{"fallback": everyTrigger, "alone": nil} {
			t.Run(outage.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				eachCLI(t, func(t *testing.T, kind agent.Kind) {
					req := realRequest(t, kind, outage.url(t))
					req.FallbackReady = ready
					result := run(t, req)
					requireOutage(t, outage.want, result)
					assert.Less(t, result.Ended.Sub(result.Started), req.Timeout, "it was left to retry until its deadline")
					t.Logf("after %s: %+v", result.Ended.Sub(result.Started), *result.Outage)
				})
			})
		}
	}
}

func TestRealCLIRecoversFromOne429(t *testing.T) {
	eachCLI(t, func(t *testing.T, kind agent.Kind) {
		const answer = "Error: 429 Too Many Requests and ECONNREFUSED are handled now."
		model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
			if r.Number == 1 {
				return mockmodel.RateLimited(time.Second)
			}
			return mockmodel.Text(answer)
		})
		result := run(t, realRequest(t, kind, model.URL))
		requireSuccess(t, result)
		assert.Equal(t, answer, result.Message)
	})
}

// Some CLIs answer SIGTERM with a result of their own, which must not pass for the run's.
func TestRealRunThatIsStoppedIsNoSuccess(t *testing.T) {
	eachCLI(t, func(t *testing.T, kind agent.Kind) {
		model := mockmodel.Start(t, mockmodel.Steps(mockmodel.Shell("ls"), mockmodel.Hang()))
		req := realRequest(t, kind, model.URL)
		ctx, detach := context.WithCancelCause(t.Context())
		go func() {
			assert.Eventually(t, func() bool { return model.Requests() == 2 }, req.Timeout, 20*time.Millisecond)
			detach(proc.ErrDetach)
		}()
		_, err := agent.Run(ctx, newPool(t), req)
		require.ErrorIs(t, err, proc.ErrDetach)

		req.SilenceLimit = 100 * time.Millisecond
		result := run(t, req)

		assert.True(t, result.TimedOut)
		assert.Contains(t, result.Failure, "silence")
		assert.Equal(t, 2, model.Requests())
	})
}

// BenchmarkGiveUp is the time from a real CLI's start to the moment when its fallback can start.
func BenchmarkGiveUp(b *testing.B) {
	for _, outage := range realOutages[:2] {
		for _, kind := range agent.CLIKinds() {
			b.Run(outage.name+"/"+string(kind), func(b *testing.B) {
				req := realRequest(b, kind, outage.url(b))
				req.FallbackReady = everyTrigger
				run(b, req) // A CLI's first start in a fresh HOME unpacks and migrates things.
				for b.Loop() {
					req.RunDir += "x"
					requireOutage(b, outage.want, run(b, req))
				}
			})
		}
	}
}
