package agent_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/proc"
)

var everyTrigger = policy.RateLimit.Options()

func newPool(tb testing.TB) *proc.Pool {
	pool := proc.NewPool()
	tb.Cleanup(pool.Close)
	return pool
}

func request(tb testing.TB, config agent.Config) agent.Request {
	return agent.Request{
		Config: config, Prompt: "Do the work.", WorkDir: tb.TempDir(), RunDir: filepath.Join(tb.TempDir(), "run"), Timeout: 5 * time.Minute,
	}
}

func run(tb testing.TB, req agent.Request) agent.Result {
	tb.Helper()
	result, err := agent.Run(tb.Context(), newPool(tb), req)
	require.NoError(tb, err)
	return result
}

func requireSuccess(tb testing.TB, result agent.Result) {
	tb.Helper()
	require.Nil(tb, result.Outage)
	require.Empty(tb, result.Failure)
}

func requireOutage(tb testing.TB, want policy.Trigger, result agent.Result) {
	tb.Helper()
	require.Empty(tb, result.Failure)
	require.NotNil(tb, result.Outage)
	require.Equal(tb, want, result.Outage.Trigger, result.Outage.Cause)
	require.NotEmpty(tb, result.Outage.Cause)
}
