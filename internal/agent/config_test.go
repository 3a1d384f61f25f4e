package agent

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestValidateNamesTheField(t *testing.T) {
	for _, c := range []struct {
		field  string
		config Config
	}{
		{"kind", Config{}},
		{"kind", Config{Kind: "cursor"}},
		{"command", Config{Kind: Command}},
		{"command", Config{Kind: OpenAI, Model: "m", Command: []string{"x"}}},
		{"model", Config{Kind: OpenAI}},
		{"base_url", Config{Kind: OpenAI, Model: "m", BaseURL: "localhost:11434"}},
		{"base_url", Config{Kind: Claude, BaseURL: "http://localhost"}},
		{"api_key_env", Config{Kind: OpenAI, Model: "m", APIKeyEnv: "sk-123"}},
		{"env", Config{Kind: Claude, Env: map[string]string{"A=B": ""}}},
		{"max_concurrency", Config{Kind: Claude, MaxConcurrency: -1}},
		{"rate_limit_detection.patterns", Config{Kind: Claude, RateLimitDetection: &Detection{Patterns: []string{"("}}}},
		{"rate_limit_detection.patterns", Config{Kind: Claude, RateLimitDetection: &Detection{Patterns: []string{".*"}}}},
		{"connection_error_detection.exit_codes", Config{Kind: Claude, ConnectionErrorDetection: &Detection{ExitCodes: []int{0}}}},
	} {
		var fault *FieldError
		require.ErrorAs(t, c.config.Validate(), &fault, c.field)
		assert.Equal(t, c.field, fault.Field)
	}
}

func TestKnownFamily(t *testing.T) {
	for _, c := range []struct {
		want   string
		config Config
	}{
		{"anthropic", Config{Kind: Claude}},
		{"alibaba", Config{Kind: Claude, Model: "qwen3-coder"}},
		{"", Config{Kind: Codex, Model: "house-model"}},
		{"google", Config{Kind: OpenCode, Model: "ollama/gemma3"}},
		{"", Config{Kind: OpenCode, Model: "ollama/house-model"}},
		{"anthropic", Config{Kind: Copilot, Model: "claude-sonnet-4.5"}},
		{"openai", Config{Kind: OpenAI, Model: "o3-mini"}},
		{"", Config{Kind: Copilot}},
		{"mine", Config{Kind: Claude, Model: "opus", Family: "Mine"}},
	} {
		assert.Equal(t, c.want, c.config.KnownFamily(), c.config)
	}
}

func TestDiscover(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"gemini", "codex", "openai"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o755))
	}
	t.Setenv("PATH", dir)
	assert.Equal(t, []Kind{Codex, Gemini}, Discover())
}

func TestPrefixesCannotCarryRulesOrFlags(t *testing.T) {
	hostile := []string{"", "*", "go *", "g?", "x),Bash(*", "a,b", "--yolo", "go\"\n[[rule]]", "a\nb", "go; rm", "$(id)", `a\`}
	for _, prefix := range hostile {
		require.Error(t, ValidatePrefix(prefix), prefix)
	}
	got := Request{Allow: append(hostile, " npm  run test:unit ", "./検査.sh")}.prefixes()
	assert.ElementsMatch(t, append([]string{"npm run test:unit", "./検査.sh"}, harmlessCommands...), got)
}
