package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dogged/internal/testkit/rig"
)

func TestBadInputExits2AndQueuesNothing(t *testing.T) {
	r := newRig(t, rig.Fixes)
	for file, want := range map[string]string{
		"- goal: Good\n- goal: Bad\n  chekcs: [x]\n":                     `tasks.yaml:3: .*"chekcs"`,
		"- goal: Good\n- goal: Bad\n  class: fancy\n":                    `tasks.yaml:3: .*"fancy"`,
		"goal: Bad\npersistence: stubborn\n":                             `tasks.yaml:2: .*"stubborn"`,
		"- goal: Good\n- checks: [x]\n":                                  `tasks.yaml:2: .*goal`,
		"goal: Bad\nchecks: [x\n":                                        `tasks.yaml:2: `,
		"goal: Bad\nallow: [\"npm *\"]\n":                                `tasks.yaml:2: allow: .*wildcards`,
		"goal: Bad\nbase: nowhere\n":                                     `tasks.yaml:2: base: .*nowhere`,
		"goal: Bad\ncritic_by: nobody\n":                                 `tasks.yaml:2: .*"nobody"`,
		"- goal: Good\n- goal: Bad\n  after: [ghost]\n":                  `tasks.yaml:3: after: .*ghost`,
		"- {id: a, goal: A, after: [b]}\n- {id: b, goal: B, after: [a]}": `tasks.yaml:1: after: .*a → b → a`,
	} {
		result := r.Expect(2, "add", taskFile(r, file))
		assert.Regexp(t, want, result.Stderr)
		assert.Empty(t, result.Stdout)
	}
	for args, want := range map[string]string{
		"add missing.yaml":           "missing.yaml",
		"run Fix the parser":         "quotes",
		"run Fix --id=../up":         "cannot be a task id",
		"run Fix --timeout=5":        "90s",
		"run Fix --on-rate-limit=no": `"no"`,
		"frobnicate":                 "frobnicate",
		"show ghost":                 "ghost",
		"wait ghost":                 "ghost",
		"approve ghost":              "ghost",
		"retry ghost":                "ghost",
		"cancel ghost":               "ghost",
		"merge ghost":                "ghost",
		"persistence ghost standard": "ghost",
	} {
		assert.Contains(t, r.Expect(2, strings.Fields(args)...).Stderr, want)
	}
	assert.NoDirExists(t, filepath.Join(r.Dir, ".dogged"), "no server was started")

	r.Configure(rig.Fixes, "concurency: 2")
	for _, args := range []string{"run Fix", "add Fix", "up", "status"} {
		assert.Contains(t, r.Expect(2, strings.Fields(args)...).Stderr, `dogged.yaml:3: unknown field "concurency"`)
	}
	assert.Contains(t, r.Expect(2, "doctor").Stdout, "dogged.yaml:3")
	assert.NoDirExists(t, filepath.Join(r.Dir, ".dogged"))
}

func TestCommandsWithNothingRunning(t *testing.T) {
	r := newRig(t, rig.Fixes)
	added := r.Must("add", "Make done", "--id=fix", checkDone)
	assert.Equal(t, "fix\n", added.Stdout)
	assert.Contains(t, added.Stderr, "dogged up")
	assert.Equal(t, "fix\n", r.Must("add", "Make done", "--id=fix", checkDone).Stdout)
	assert.Contains(t, r.Expect(2, "add", "Something else", "--id=fix").Stderr, "fix")

	for _, read := range []string{"status", "show fix", "logs fix", "diff fix", "antipatterns"} {
		assert.Contains(t, r.Must(strings.Fields(read)...).Stderr, "Nothing is running", read)
	}
	assert.Contains(t, r.Must("show", "fix").Stdout, "dogged up", "it does not wait for a slot, but for that")
	assert.Contains(t, r.Expect(1, "wait", "fix").Stderr, "nothing is running")
	assert.Equal(t, "fix cancelled\n", r.Must("cancel", "fix").Stdout)
	assert.Contains(t, r.Must("retry", "fix").Stderr, "dogged up")
	assert.Empty(t, r.Calls())

	r.Must("run", "Make done", "--id=fix", checkDone)
	r.Must("run", "Make done", "--id=fix", checkDone)
	assert.Equal(t, []string{"attempt", "review", "report"}, stepsOf(r.Calls()))
	assert.Len(t, r.Status().Tasks, 1)
	assert.Equal(t, "fix was added before, and is complete.\n", r.Must("add", "Make done", "--id=fix", checkDone).Stderr)

	r.Must("merge", "fix")
	assert.Contains(t, r.Read(".dogged/data/dashboard-state.json"), r.Git("rev-parse", "HEAD"))
	r.Must("pause")
	assert.Contains(t, r.Read(".dogged/data/dashboard-state.json"), `"paused":true`)
}

func TestInitAndDoctor(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	assert.Contains(t, r.Expect(2, "run", "Fix").Stderr, "no agent")
	assert.Regexp(t, `fault +executor.*\n.*Fix: .*install`, r.Expect(1, "doctor").Stdout)

	r.Install("claude", r.WriteScratch("claude", "#!/bin/sh\n"+costlyResult("ready")))
	r.Must("init")
	written := r.Read("dogged.yaml")
	assert.Regexp(t, `(?m)^  claude: +\{kind: claude\}`, written)
	assert.Regexp(t, `ok +agent claude`, r.Must("doctor").Stdout)
	assert.Contains(t, r.Expect(2, "init").Stderr, "exists")
	assert.Equal(t, written, r.Read("dogged.yaml"))

	r.Write("dogged.yaml", "agents:\n"+r.Agent("down", refusesConnections)+"  gone: {kind: codex}\n")
	found := r.Expect(1, "doctor").Stdout
	assert.Regexp(t, `fault +agent down +cannot connect.*\n.*Fix: start its model server`, found)
	assert.Regexp(t, `fault +agent gone .*\n.*Fix: install it`, found)
}
