// Package realcli runs the real agent CLIs in tests: those installed under
// $DOGGED_TEST_TOOLS, with a fresh HOME and a dummy key, against a mock model,
// in a network that has only loopback.
package realcli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
)

const (
	toolsVariable = "DOGGED_TEST_TOOLS"
	dummyKey      = "dummy-key"
)

// Setup points one real CLI at a mock model.
type Setup struct {
	// Config is complete: its Env holds HOME, PATH and all that the CLI needs.
	Config agent.Config
	// Env is the same as a process's whole environment. A Dogged started with it
	// discovers this CLI and no other, and needs no config to reach the mock.
	Env  []string
	Home string
}

// New prepares a fresh HOME in which the CLI of this kind calls the model at url, such as a mockmodel.Server's.
func New(tb testing.TB, kind agent.Kind, url string) Setup {
	tb.Helper()
	home := TempDir(tb)
	p := profileOf(kind, url)
	for name, content := range p.files {
		path := filepath.Join(home, name)
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(tb, os.WriteFile(path, []byte(content), 0o600))
	}
	maps.Copy(p.env, map[string]string{"HOME": home, "PATH": Path(tb, kind), "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"})
	setup := Setup{Config: agent.Config{Kind: kind, Env: p.env}, Home: home}
	for _, name := range slices.Sorted(maps.Keys(p.env)) {
		setup.Env = append(setup.Env, name+"="+p.env[name])
	}
	return setup
}

// Path is a PATH that holds the CLIs of these kinds, common programs, and nothing else.
func Path(tb testing.TB, kinds ...agent.Kind) string {
	tb.Helper()
	require.True(tb, Isolated(), "real CLIs run only under realcli.Main: call it from TestMain")
	dir := tb.TempDir()
	for _, kind := range kinds {
		program := filepath.Join(os.Getenv(toolsVariable), "npm", "node_modules", ".bin", string(kind))
		require.FileExists(tb, program, "install the agent CLIs under $%s", toolsVariable)
		require.NoError(tb, os.Symlink(program, filepath.Join(dir, string(kind))))
	}
	return dir + string(os.PathListSeparator) + os.Getenv("PATH")
}

// TempDir is like tb.TempDir, but outside the temporary folder, which the CLIs
// treat specially: they may write there, and codex will not keep its helpers there.
func TempDir(tb testing.TB) string {
	tb.Helper()
	dir, err := os.MkdirTemp("/var/tmp", "dogged-test-")
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, os.RemoveAll(dir)) })
	return dir
}

// profile is a CLI's variables, and its files under HOME.
type profile struct{ env, files map[string]string }

func profileOf(kind agent.Kind, url string) profile {
	return map[agent.Kind]profile{
		agent.Claude: {env: map[string]string{
			"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": dummyKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
		}},
		agent.Codex: {
			env:   map[string]string{"MOCK_API_KEY": dummyKey},
			files: map[string]string{".codex/config.toml": fmt.Sprintf(codexConfig, url+"/v1")},
		},
		agent.OpenCode: {env: map[string]string{
			"OPENCODE_CONFIG_CONTENT":     fmt.Sprintf(opencodeConfig, url+"/v1", dummyKey),
			"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1", "npm_config_offline": "true",
		}},
		agent.Gemini: {
			env:   map[string]string{"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": dummyKey, "GEMINI_MODEL": "gemini-2.5-pro"},
			files: map[string]string{".gemini/settings.json": geminiSettings},
		},
		agent.Copilot: {env: map[string]string{
			"COPILOT_PROVIDER_BASE_URL": url + "/v1", "COPILOT_PROVIDER_API_KEY": dummyKey, "COPILOT_MODEL": "mock-model", "COPILOT_OFFLINE": "true",
		}},
	}[kind]
}

const codexConfig = `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.mock]
name = "mock"
base_url = %q
env_key = "MOCK_API_KEY"
wire_api = "responses"
`

const opencodeConfig = `{"model": "mock/mock-model", "share": "disabled", "enabled_providers": ["mock"], "provider": {"mock": {` +
	`"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": %q, "apiKey": %q}, ` +
	`"models": {"mock-model": {"cost": {"input": 3, "output": 15}}}}}}`

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`
