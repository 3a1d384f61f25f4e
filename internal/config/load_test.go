package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/task"
)

func TestLoadOverDefaults(t *testing.T) {
	install(t, agent.Gemini)
	want := Default()
	want.Agents = map[string]agent.Config{
		"local": {Kind: agent.OpenAI, Model: "gemma3", BaseURL: "http://localhost:11434/v1"},
		"Script": {
			Kind: agent.Command, Command: []string{"sh", "/opt/agent.sh"}, Family: "scripted",
			Env:                map[string]string{"Http_Proxy": "", "RETRIES": "3"},
			RateLimitDetection: &agent.Detection{ExitCodes: []int{75}, Patterns: []string{"rate limit"}},
		},
		"claude": {Kind: agent.Claude, MaxConcurrency: 1},
		"codex":  {Kind: agent.Codex},
	}
	want.Roles = Roles{Executor: Role{Agent: "Script"}, Critic: Role{"codex", "Script"}, Reporter: Role{Agent: "local"}}
	want.OnRateLimit, want.Concurrency, want.Profiles.Standard.Stalls = policy.Wait, 3, 2
	want.Classes = map[policy.Class]policy.Profile{policy.ClassCleanup: policy.Exhaustive}
	want.Defaults.Setup, want.Defaults.Copy, want.Defaults.MaxCostUSD = "npm ci\nnpm run build\n", task.List{".env"}, 2.5
	want.Notify.Webhook = "https://example.com/hook"
	want.Factory = new(DefaultFactory())
	want.Factory.Theme, want.Factory.MaxRunsPerDay = "養蜂家のための小さな道具", 6

	forms := savedForms(t, sample(t, FileName))
	forms["other spellings"] = strings.NewReplacer(
		"agents:", "AGENTS:", "kind: claude", "Kind: Claude", "wait", "WAIT", "cleanup", "Cleanup", "agent: codex", "agent: Codex",
		"max_cost_usd", "max-cost-usd", "max_runs_per_day", "maxRunsPerDay", "factory", "Factory",
	).Replace(forms["clean"])
	for name, text := range forms {
		assert.Equal(t, &want, mustLoad(t, text), name)
	}
}

func TestFactoryKeyTurnsItOn(t *testing.T) {
	install(t)
	assert.Nil(t, mustLoad(t, "# factory:\n").Factory)
	for _, text := range []string{"factory:", "factory: {}", "factory:\nconcurrency: 1\n"} {
		assert.Equal(t, new(DefaultFactory()), mustLoad(t, text).Factory, text)
	}
}

func TestConfigFaults(t *testing.T) {
	install(t)
	const chat = "agents:\n  chat: {kind: openai, model: m}\n"
	for text, want := range map[string]string{
		"sandbox: off\nports: {temporal: 1\n":              `2: bad syntax`,
		"roles:\n\texecutor: {}":                           `2: bad syntax: a tab cannot indent`,
		"sandbox: off\nconcurency: 2":                      `2: unknown field "concurency": did you mean "concurrency"?`,
		"notify:\n  email: x":                              `2: notify: unknown field "email": use one of command, webhook`,
		"cool_down: 1s\nCool-Down: 2s":                     `2: cool_down: duplicate key: it is already set on line 1`,
		"agents:\n  a: {kind: claude}\n  a: {}":            `3: agents.a: duplicate key`,
		"agents:\n  a: {kind: claude}\n  A: {}":            `3: agents: "a" and "A" differ only in letter case`,
		"agents:\n  ../a: {kind: claude}":                  `2: agents: "../a" cannot name a folder`,
		"agents:\n  v1.5:\n    model: m\n    kind: x":      `4: agents.v1.5.kind: unknown kind "x"`,
		"agents:\n  a:\n":                                  `2: agents.a.kind: is missing`,
		"agents:\n  a:\n    command: sh a.sh":              `3: agents.a.command: expected a list`,
		"agents: [claude]":                                 `1: agents: expected "name: value" pairs, found a list`,
		"roles:\n  executor: claude":                       `2: roles.executor: expected fields such as "agent: ..."`,
		"roles:\n  critic:\n    fallback: cluade":          `3: roles.critic.fallback: unknown agent "cluade": did you mean "claude"?`,
		chat + "roles:\n  executor: {agent: chat}":         `4: roles.executor.agent: agent "chat" is of kind openai`,
		"concurrency: many":                                `1: concurrency: expected a whole number`,
		"concurrency: 1.5":                                 `1: concurrency: expected a whole number`,
		"concurrency: 0":                                   `1: concurrency: it must be more than 0`,
		"max_cost_usd_per_day: NaN":                        `1: max_cost_usd_per_day: expected a number, 0 or more`,
		"cool_down: 30":                                    `1: cool_down: "30" is not a length of time`,
		"cool_down: 1h":                                    `1: max_cool_down: it is 30m0s, which is less than cool_down`,
		"sandbox: on":                                      `1: sandbox: unknown sandbox setting "on"`,
		"classes:\n  chores: standard":                     `2: classes: unknown class "chores"`,
		"profiles:\n  standard:\n    stalls: 0":            `3: profiles.standard.stalls: it must be more than 0`,
		"ports:\n  dashboard: 70000":                       `2: ports.dashboard: 70000 is not a port`,
		"notify:\n  webhook: example.com/x":                `2: notify.webhook: it must be an http or https URL`,
		"factory:\n  cron: 61 * * * *":                     `2: factory.cron: "61 * * * *" is not a schedule`,
		"factory:\n  cron: TZ=UTC":                         `2: factory.cron: "TZ=UTC" is not a schedule`,
		"factory:\n  sources: [feed.xml]":                  `2: factory.sources: "feed.xml" is not an http`,
		"temporal:\n  address: http://localhost":           `2: temporal.address: "http://localhost" must be a host and port`,
		"defaults:\n  id: a":                               `2: defaults.id: it belongs to one task`,
		"defaults:\n  goal: a":                             `2: defaults.goal: it belongs to one task`,
		"defaults:\n  after: a":                            `2: defaults.after: it belongs to one task`,
		"defaults:\n  copy: [../x]":                        `2: defaults.copy: "../x" must be a path inside`,
		"defaults:\n  critic_by: nobody":                   `2: defaults.critic_by: unknown agent "nobody"`,
		"sandbox: off\n---\nconcurrency: 1":                `3: a second document`,
		"sandbox: off\nfactory: {theme: \x93\xfa\x96\x7b}": `2: this is not UTF-8 text`,
		"agents:\n  a:\n    kind: claude\n    rate_limit_detection:\n      patterns: ['(']": `5: agents.a.rate_limit_detection.patterns: error parsing regexp`,
	} {
		t.Run(want, func(t *testing.T) {
			_, err := Load(folderWith(t, FileName, text))
			requireFault(t, err, "dogged.yaml:"+want)
		})
	}
}

func TestConfigThatCannotBeReadIsNotIgnored(t *testing.T) {
	install(t)
	for _, name := range []string{"dogged.yml", "Dogged.yaml", ".dogged.yaml", "dogged.yaml.txt"} {
		_, err := Load(folderWith(t, name, "sandbox: required"))
		requireFault(t, err, name+": only dogged.yaml is read")
	}
	root := t.TempDir()
	require.NoError(t, os.Symlink("gone", filepath.Join(root, FileName)))
	_, err := Load(root)
	requireFault(t, err, "dogged.yaml: no such file")
}

func TestTemplateMeansTheSameAsNoFile(t *testing.T) {
	for _, found := range [][]agent.Kind{nil, {agent.Codex}, {agent.Claude, agent.OpenCode}, agent.CLIKinds()} {
		install(t, found...)
		want, err := Load(t.TempDir())
		require.NoError(t, err)
		assert.Equal(t, want, mustLoad(t, string(Template(found))))
	}
}

func TestTemplateShowsEveryDefault(t *testing.T) {
	install(t)
	uncommented := regexp.MustCompile(`(?m)^# `).ReplaceAllString(settingsTemplate, "")
	assert.Equal(t, mustLoad(t, "factory:"), mustLoad(t, uncommented))
	for _, f := range fieldsOf(configType) {
		assert.Regexp(t, `(?m)^(# )?`+f.name+":", string(Template(agent.CLIKinds())))
	}
}
