package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/task"
)

func TestCandidates(t *testing.T) {
	install(t, agent.Claude, agent.OpenCode, agent.Gemini)
	const pair = "agents: {A: {kind: claude}, b: {kind: codex}}\nroles:\n  executor: {agent: a, fallback: b}\n"
	for name, tc := range map[string]struct {
		config  string
		role    policy.Role
		routing task.Routing
		want    []string
	}{
		"another family stands by":  {"", policy.Executor, task.Routing{}, []string{"claude", "gemini"}},
		"another family reviews":    {"", policy.Critic, task.Routing{}, []string{"gemini", "claude"}},
		"the second has a critic":   {"", policy.Critic, task.Routing{ExecutorBy: "gemini"}, []string{"gemini", "claude"}},
		"no duplicates":             {"", policy.Executor, task.Routing{ExecutorBy: "Gemini"}, []string{"gemini"}},
		"a named critic stays":      {"roles: {critic: {agent: opencode}}", policy.Critic, task.Routing{}, []string{"opencode"}},
		"a named executor is alone": {"roles: {executor: {agent: codex}}", policy.Critic, task.Routing{}, []string{"codex"}},
		"left out":                  {pair, policy.Reporter, task.Routing{}, []string{"A", "b"}},
		"left out, after routing":   {pair, policy.Reporter, task.Routing{ExecutorBy: "copilot"}, []string{"copilot", "b"}},
		"routed":                    {pair, policy.Reporter, task.Routing{ReporterBy: "gemini"}, []string{"gemini"}},
		"only a fallback":           {pair, policy.Reporter, task.Routing{FallbackReporterBy: "gemini"}, []string{"A", "gemini"}},
		"routed by the defaults":    {pair + "defaults: {critic_by: b}", policy.Critic, task.Routing{}, []string{"b"}},
	} {
		assert.Equal(t, tc.want, mustLoad(t, tc.config).Candidates(tc.role, tc.routing), name)
	}
}

func TestResolve(t *testing.T) {
	install(t)
	c := mustLoad(t, "agents: {chat: {kind: openai, model: m}}\ndefaults: {checks: make, copy: [.env]}")
	given := task.Spec{Goal: "g", Copy: task.List{}}
	_, err := c.Resolve(given)
	require.ErrorIs(t, err, ErrNoExecutor)

	given.ExecutorBy = "claude"
	want := given
	want.Checks, want.Timeout = task.List{"make"}, task.Duration(time.Hour)
	got, err := c.Resolve(given)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	given.FallbackExecutorBy = "chat"
	_, err = c.Resolve(given)
	assert.ErrorContains(t, err, `fallback_executor_by: agent "chat" is of kind openai`)
	_, err = c.Resolve(task.Spec{})
	assert.ErrorContains(t, err, "a task needs a goal")
	assert.ErrorContains(t, c.CheckRouting(task.Routing{CriticBy: "command"}), `critic_by: unknown agent "command"`)
}

func TestFailoverAndProfileOf(t *testing.T) {
	install(t)
	c := mustLoad(t, "on_rate_limit: wait\non_connection_error: wait\nclasses: {cleanup: exhaustive}")
	assert.Equal(t, policy.Failover{OnRateLimit: policy.Wait, OnConnectionError: policy.Wait}, c.Failover(task.Routing{}))
	assert.Equal(t, policy.Stop, c.Failover(task.Routing{OnRateLimit: policy.Stop}).OnRateLimit)
	assert.Equal(t, policy.Exhaustive, c.ProfileOf(policy.ClassCleanup))
	assert.Equal(t, policy.Standard, c.ProfileOf(policy.ClassDigest))
	assert.Equal(t, policy.Persistent, c.ProfileOf(""))
}
