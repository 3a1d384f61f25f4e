package agent_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/proc"
)

// scripted is a shell script that stands in for an agent of this kind.
func scripted(tb testing.TB, kind agent.Kind, script string) agent.Request {
	return request(tb, agent.Config{Kind: kind, Command: []string{"sh", "-c", script, "scripted"}})
}

const (
	claudeSays   = `echo '{"type":"assistant","message":{"content":[{"type":"text","text":"working"}]}}';`
	claudeResult = `echo '{"type":"result","result":"done"}';`
	claudeRetry  = `echo '{"type":"system","subtype":"api_retry","error_status":429,"error":"rate_limit","retry_delay_ms":500}';`
)

func TestCommandProtocol(t *testing.T) {
	t.Setenv("TEMPORAL_API_KEY", "secret")
	t.Setenv("CLAUDECODE", "1")
	t.Setenv("GIT_DIR", "/elsewhere")
	req := scripted(t, agent.Command, `cat; touch here
		echo " $DOGGED_ROLE $DOGGED_STEP $DOGGED_TASK_ID $DOGGED_ITERATION $DOGGED_APPROACH $A $B $1 [$TEMPORAL_API_KEY$CLAUDECODE$GIT_DIR]"`)
	req.Role, req.Step, req.TaskID, req.Iteration, req.Approach = "executor", "attempt", "t1", 3, "AP-02"
	req.Config.Env, req.Env, req.Config.Args, req.Config.Family = map[string]string{"A": "a"}, []string{"B=b"}, []string{"arg"}, "Scripted"

	result := run(t, req)

	requireSuccess(t, result)
	assert.Equal(t, "Do the work. executor attempt t1 3 AP-02 a b arg []\n", result.Message)
	assert.Equal(t, "scripted", result.Family)
	assert.FileExists(t, filepath.Join(req.WorkDir, "here"))
}

func TestCommandFailures(t *testing.T) {
	const prompt = "Handle \"429 Too Many Requests\" and ECONNREFUSED in the client.\nError: connection refused by the test\n"
	custom := agent.Config{RateLimitDetection: &agent.Detection{ExitCodes: []int{75}, Patterns: []string{`come back l\w+`}}}
	for name, c := range map[string]struct {
		script string
		config agent.Config
		want   policy.Trigger
	}{
		"stderr":                    {script: `echo 'Cannot connect to API' >&2`, want: policy.ConnectionError},
		"word also in the prompt":   {script: `echo ECONNREFUSED >&2`, want: policy.ConnectionError},
		"error after the echo":      {script: `cat >&2; echo 'rate limit exceeded' >&2`, want: policy.RateLimit},
		"error report on stdout":    {script: `echo 'API Error: 429 slow down'`, want: policy.RateLimit},
		"bare message on stdout":    {script: `echo 'Rate limit exceeded'`, want: policy.RateLimit},
		"echo on stderr":            {script: `cat >&2`},
		"prefixed echo":             {script: `sed 's/^/prompt> /' >&2`},
		"cut-off echo":              {script: `head -c 50 >&2`},
		"echo in JSON":              {script: `head -n 1 | sed 's/"/\\"/g; s/.*/{"prompt":"&"}/' >&2`},
		"echo on stdout":            {script: `tail -n 1`},
		"answer on stdout":          {script: `echo 'Rate limit handling (429) is fixed.'; echo 'Error: ECONNREFUSED is next.'`},
		"user's exit code":          {script: `exit 75`, config: custom, want: policy.RateLimit},
		"user's pattern":            {script: `echo 'COME BACK LATER' >&2`, config: custom, want: policy.RateLimit},
		"replaced preset":           {script: `echo 'rate limit exceeded' >&2`, config: custom},
		"other trigger's unchanged": {script: `echo 'connection refused' >&2`, config: custom, want: policy.ConnectionError},
	} {
		t.Run(name, func(t *testing.T) {
			req := scripted(t, agent.Command, c.script+"; exit 3")
			req.Prompt, req.Config.RateLimitDetection = prompt, c.config.RateLimitDetection
			result := run(t, req)
			if c.want != "" {
				requireOutage(t, c.want, result)
				return
			}
			assert.Nil(t, result.Outage)
			assert.Contains(t, result.Failure, "exit code 3")
		})
	}
}

func TestSuccessIsNeverAnOutage(t *testing.T) {
	requireSuccess(t, run(t, scripted(t, agent.Command, `echo 'Error: 429'; echo ECONNREFUSED >&2`)))
}

func TestMissingProgram(t *testing.T) {
	req := request(t, agent.Config{Kind: agent.Gemini, Env: map[string]string{"PATH": t.TempDir()}})
	result := run(t, req)
	assert.True(t, result.NotStarted)
	assert.Contains(t, result.Failure, "gemini")
	assert.NoDirExists(t, req.RunDir+".input")
}

func TestCommandTimesOutButIsNeverSilent(t *testing.T) {
	req := scripted(t, agent.Command, `sleep 600`)
	req.Timeout, req.SilenceLimit = 200*time.Millisecond, time.Millisecond
	result := run(t, req)
	assert.True(t, result.TimedOut)
	assert.Equal(t, "timed out after 200ms", result.Failure)
}

func TestEarlySignalStopsTheRunForWhoeverCollectsIt(t *testing.T) {
	req := scripted(t, agent.Claude, claudeRetry+`sleep 600`)
	req.FallbackReady = everyTrigger
	first := run(t, req)
	requireOutage(t, policy.RateLimit, first)
	assert.Equal(t, first, run(t, req))

	require.NoError(t, os.Truncate(filepath.Join(req.RunDir, "result.json"), 10))
	req.FallbackReady = nil
	assert.Equal(t, first, run(t, req), "after a crash that lost the result")
}

func TestCLIThatDoesNotExitIsEnded(t *testing.T) {
	t.Parallel()
	result := run(t, scripted(t, agent.Claude, claudeRetry+claudeResult+`sleep 600`))
	requireSuccess(t, result)
	assert.Equal(t, "done", result.Message)
	assert.Less(t, result.Ended.Sub(result.Started), 5*time.Minute)
}

func TestSilenceBeforeAnyAnswerIsAConnectionError(t *testing.T) {
	req := scripted(t, agent.Claude, `sleep 600`)
	req.SilenceLimit = 50 * time.Millisecond
	requireOutage(t, policy.ConnectionError, run(t, req))
}

// leave starts a run, ends its context with cause once it is under way, and returns a count of its starts.
func leave(t *testing.T, cause error) (agent.Request, func() int) {
	req := scripted(t, agent.Codex, `for arg; do case $arg in --output-schema=*) schema=${arg#*=};; esac; done
		echo >>starts; until [ -e go ]; do sleep 0.02; done
		test -s "$schema" && echo '{"type":"turn.completed"}'`)
	req.Schema = []byte(`{}`)
	starts := func() int {
		lines, _ := os.ReadFile(filepath.Join(req.WorkDir, "starts"))
		return len(lines)
	}
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		assert.Eventually(t, func() bool { return starts() == 1 }, time.Minute, 5*time.Millisecond)
		cancel(cause)
	}()
	_, err := agent.Run(ctx, newPool(t), req)
	require.ErrorIs(t, err, cause)
	require.NoError(t, os.WriteFile(filepath.Join(req.WorkDir, "go"), nil, 0o644))
	return req, starts
}

func TestDetachedRunIsAttachedTo(t *testing.T) {
	req, starts := leave(t, proc.ErrDetach)
	requireSuccess(t, run(t, req))
	assert.Equal(t, 1, starts())
}

func TestInterruptedRunStartsAfresh(t *testing.T) {
	req, starts := leave(t, errors.New("shutting down"))
	requireSuccess(t, run(t, req))
	assert.Equal(t, 2, starts())
}

func TestFloodsAreNotHeldInMemory(t *testing.T) {
	const flood = 200 << 20
	for _, kind := range []agent.Kind{agent.Command, agent.Claude} {
		req := scripted(t, kind, claudeSays+`printf '{"'; head -c 209715200 /dev/zero; printf '\n\377\376\n';`+claudeResult)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		result := run(t, req)
		runtime.ReadMemStats(&after)

		requireSuccess(t, result)
		assert.True(t, strings.Contains(result.Message, "done"))
		assert.LessOrEqual(t, len(result.Message), 1<<20)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(flood/2), kind)
	}
}

func BenchmarkInstantRun(b *testing.B) {
	for _, kind := range []agent.Kind{agent.Command, agent.Claude} {
		b.Run(string(kind), func(b *testing.B) {
			pool, req := newPool(b), scripted(b, kind, claudeResult)
			for b.Loop() {
				req.RunDir = filepath.Join(req.WorkDir, time.Now().Format(time.RFC3339Nano))
				result, err := agent.Run(b.Context(), pool, req)
				require.NoError(b, err)
				requireSuccess(b, result)
			}
		})
	}
}
