package agent

import (
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/proc"
)

type capture struct {
	kind                                Kind
	class, exit, prompt, stdout, stderr string
}

func loadCapture(tb testing.TB, name string) capture {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "captures", name+".txtar"))
	require.NoError(tb, err)
	part := func(i int) string { return string(archive.Files[i].Data) }
	return capture{Kind(filepath.Dir(name)), strings.TrimSpace(part(0)), strings.TrimSpace(part(1)), part(2), part(3), part(4)}
}

func captureNames(tb testing.TB) (names []string) {
	paths, err := filepath.Glob("testdata/captures/*/*.txtar")
	require.NoError(tb, err)
	require.NotEmpty(tb, paths)
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(path, "testdata/captures/"), ".txtar"))
	}
	return names
}

// capturedAt is just before the captures were made.
var capturedAt = time.Date(2027, time.January, 2, 13, 0, 0, 0, time.UTC)

func (c capture) request() Request {
	return Request{Config: Config{Kind: c.kind}, Prompt: c.prompt, Env: []string{"TZ=UTC"}}
}

func (c capture) transcript() *transcript {
	t, p := newTranscript(newDetector(c.request())), programs[c.kind]
	if watcher, ok := p.(logWatcher); ok {
		for line := range strings.Lines(c.stderr) {
			t.addLog(watcher, []byte(line), capturedAt)
		}
	}
	for line := range strings.Lines(c.stdout) {
		t.addOutput(p, []byte(line), capturedAt)
	}
	return t
}

func (c capture) result() Result {
	e := ended{transcript: c.transcript(), req: c.request(), stderr: c.stderr, exit: proc.Exit{Ending: proc.TimedOut, Ended: capturedAt}}
	if code, err := strconv.Atoi(c.exit); err == nil {
		e.exit.Ending, e.exit.Code = proc.Exited, code
	}
	if !e.hasEvents {
		e.stdout = c.stdout
	}
	return e.result()
}

func classOf(result Result) string {
	switch {
	case result.Outage != nil:
		return string(result.Outage.Trigger)
	case result.Failure != "":
		return "failed"
	}
	return "ok"
}

func TestEveryCaptureIsClassified(t *testing.T) {
	for _, name := range captureNames(t) {
		c := loadCapture(t, name)
		result := c.result()
		assert.Equal(t, c.class, classOf(result), "%s: %s %v", name, result.Failure, result.Outage)
		if c.class == "ok" {
			assert.NotEmpty(t, result.Message, name)
		}
		if c.exit == "killed" {
			assert.NotNil(t, c.transcript().reasonToStop(Request{FallbackReady: []policy.Trigger{policy.Trigger(c.class)}}, capturedAt, 0), name)
		}
	}
}

func TestTalkOfOutagesIsNoSignalAtAnyPoint(t *testing.T) {
	for _, kind := range CLIKinds() {
		whole := loadCapture(t, string(kind)+"/trap")
		partial := whole
		partial.stdout, partial.exit = "", "1"
		for line := range strings.Lines(whole.stdout) {
			partial.stdout += line
			assert.Nil(t, partial.transcript().streak, kind)
			assert.Equal(t, "failed", classOf(partial.result()), "%s crashes after %s", kind, line)
		}
	}
}

func TestCopilotsFarewellAtTheDeadlineIsNoSuccess(t *testing.T) {
	result := capture{kind: Copilot, exit: "killed", stdout: `{"type":"assistant.message","data":{"content":"Starting."}}
{"type":"abort","data":{"reason":"user_initiated"}}
{"type":"result","exitCode":0}`}.result()
	assert.True(t, result.TimedOut)
}

func TestCapturedResults(t *testing.T) {
	for name, want := range map[string]Result{
		"claude/tool_write":   {Usage: Usage{320, 60, 0.002176}, Model: "claude-opus-5-6", Family: "anthropic"},
		"codex/tool_write":    {Usage: Usage{240, 60, 0}, Family: "openai"},
		"opencode/tool_write": {Usage: Usage{240, 60, 0.00138}},
		"gemini/tool_write":   {Usage: Usage{240, 60, 0}, Model: "gemini-2.5-pro", Family: "google"},
		"copilot/tool_write":  {Model: "mock-model"},
	} {
		want.Message, want.Ended = "Done. I wrote hello.txt.", capturedAt
		assert.Equal(t, want, loadCapture(t, name).result(), name)
	}
}

func TestCapturedResets(t *testing.T) {
	for name, want := range map[string]time.Time{
		"claude/usage_limit":       time.Unix(1798906187, 0).UTC(),
		"codex/usage_limit":        time.Date(2027, time.January, 4, 20, 43, 0, 0, time.UTC),
		"opencode/rate_limit_long": capturedAt.Add(time.Hour),
		"gemini/usage_limit":       capturedAt.Add(8*time.Hour + 44*time.Minute + 7*time.Second),
		"copilot/rate_limit_long":  capturedAt.Add(time.Hour),
		"claude/overloaded":        {},
	} {
		assert.Equal(t, want, loadCapture(t, name).result().Outage.ResetAt, name)
	}
}

func TestCapturedFailuresNameTheirCause(t *testing.T) {
	for name, want := range map[string]string{
		"claude/context_overflow":          "Prompt is too long",
		"codex/not_git_repo":               "Not inside a trusted directory",
		"opencode/unknown_model":           "Model not found: mock/nope",
		"opencode/permission_ask_rejected": "permission requested: bash",
		"gemini/untrusted_folder":          "trusted",
		"copilot/ollama_model_missing":     "Model 'mock-model' not found",
	} {
		assert.Contains(t, loadCapture(t, name).result().Failure, want, name)
	}
}

func TestReadable(t *testing.T) {
	for name, want := range map[string]string{
		"claude/tool_write":             "> Write /workspace/hello.txt\nDone. I wrote hello.txt.\n",
		"codex/tool_write":              "> /bin/bash -lc 'echo hello > hello.txt'\nDone. I wrote hello.txt.\n",
		"opencode/tool_write":           "> write /workspace/hello.txt\nDone. I wrote hello.txt.\n",
		"gemini/tool_write":             "> write_file /workspace/hello.txt\nDone. I wrote hello.txt.\n",
		"copilot/readonly_write_denied": "> create /workspace/hello.txt\n  denied\nDone. I wrote hello.txt.\n",
		"claude/quota_exhausted":        "error: Credit balance is too low\n",
		"opencode/usage_limit":          "error: You have no quota\n",
	} {
		var text strings.Builder
		require.NoError(t, Readable(&text, strings.NewReader(loadCapture(t, name).stdout)))
		assert.Equal(t, want, text.String(), name)
	}
}

func TestReadablePassesOtherLinesThroughAsText(t *testing.T) {
	var text strings.Builder
	require.NoError(t, Readable(&text, strings.NewReader("of a line\"}\n\x1b[31mred\x07\r\n{\"status\":\"complete\"}")))
	assert.Equal(t, "of a line\"}\nred\n{\"status\":\"complete\"}\n", text.String())
}

func FuzzStreams(f *testing.F) {
	for _, name := range captureNames(f) {
		c := loadCapture(f, name)
		f.Add(c.stdout[max(0, len(c.stdout)-3000):], c.stderr[:min(len(c.stderr), 1000)], uint8(1))
	}
	f.Fuzz(func(t *testing.T, stdout, stderr string, code uint8) {
		for kind := range programs {
			result := capture{kind: kind, stdout: stdout, stderr: stderr, exit: strconv.Itoa(int(code))}.result()
			requireOneLine(t, result.Failure)
			if result.Outage != nil {
				require.Empty(t, result.Failure)
				requireOneLine(t, result.Outage.Cause)
			}
			require.False(t, code != 0 && classOf(result) == "ok")
		}
		require.NoError(t, Readable(io.Discard, strings.NewReader(stdout)))
	})
}
