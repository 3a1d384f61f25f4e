package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dogged/internal/task"
	"dogged/internal/testkit/rig"
)

func TestAMistakeIsToldWhatToType(t *testing.T) {
	r := newRig(t, rig.Fixes)
	r.Must("add", "Make done", "--id=make-done-x7k2", "--checks=true", "--max_cost_usd=2")
	spec := r.Show("make-done-x7k2").Spec
	assert.Equal(t, task.List{"true"}, spec.Checks, "a flag may be spelt as its field")
	assert.InDelta(t, 2, spec.MaxCostUSD, 0)

	for line, want := range map[string]string{
		"show":                       "use `dogged show ID`",
		"persistence exhaustive":     "use `dogged persistence ID PROFILE`",
		"list":                       "status",
		"add Fix --chek true":        "did you mean --check?",
		"add Fix -check true":        "did you mean --check?",
		"add '- fix this'":           `after " -- "`,
		"add 'Tidy up package.json'": "If this is a goal",
		"-C nowhere status":          "nowhere: no such file",
		"cancel make-done":           "Did you mean make-done-x7k2?",
		"show make-done-x7k3":        "Did you mean make-done-x7k2?",
		"diff dogged/make-done-x7k2": "Did you mean make-done-x7k2?",
		"add Fix --max-cost-usd=5$":  "plain number",
		"add - </dev/zero":           "256 KiB",
	} {
		result := r.Shell("dogged " + line)
		assert.Equal(t, 2, result.Code, line)
		assert.Contains(t, result.Stderr, want, line)
	}
	assert.NotContains(t, r.Expect(2, "show", "unrelated").Stderr, "Did you mean")
	assert.Len(t, r.Status().Tasks, 1)
}

func TestAGoalIsReadFromStdin(t *testing.T) {
	r := newRig(t, "")
	r.Write("plan.md", "- 日付を直す\n- and test it\n")
	assert.Equal(t, "plan\n", r.Shell("dogged add - --id=plan <plan.md").Stdout)
	assert.Contains(t, r.Show("plan").Goal, "- 日付を直す\n- and test it")
	assert.Contains(t, r.Must("add", "plan.md").Stderr, "only a file's name")
}

func TestAddNamesWhatWouldWasteTheNight(t *testing.T) {
	r := newRig(t, "")
	r.Write("sub/.env", "")
	told := r.Must("-C", "sub", "add", "Fix", "--check=gotest ./...", "--critic-by=codex", "--copy=.env").Stderr
	for _, want := range []string{"sh cannot find gotest", "codex is not installed", "no .env to copy", "repository's root"} {
		assert.Contains(t, told, want)
	}

	quiet := r.Must("add", "Fix", "--copy=sub/.env", "--check=cd sub && ./new.sh", "--check=./new.sh", "--check=A=1 true", "--check=if true; then :; fi")
	assert.Equal(t, "Nothing is running. `dogged up` starts the work.\n", quiet.Stderr)
	assert.NotContains(t, r.Must("add", "Fix", "--setup=true", "--check=installed-by-setup").Stderr, "cannot find")
}

func TestRunSaysWhatWasUndoneOrNotMeasured(t *testing.T) {
	r := newRig(t, rig.Fixes+"; on attempt && echo edited >README")
	summary := r.Must("run", "Make done", checkDone, "--protect=README", "--metric=echo none").Stdout
	assert.Regexp(t, `undone.*: README`, summary)
	assert.Regexp(t, `no number.*: echo none`, summary)
}

func TestAHeldTaskPointsAtTheOneThatHoldsIt(t *testing.T) {
	r := newRig(t, "")
	r.Write("tasks.yaml", `[{id: first, goal: g, setup: "false"}, {id: second, goal: g, after: [first]}]`)
	r.Expect(1, "run", "tasks.yaml")
	assert.Contains(t, r.Show("second").Next, "dogged retry first")
}

func TestTheDigestDoesNotCallUnmeasuredRunsFree(t *testing.T) {
	r := newRig(t, rig.Fixes)
	r.Must("run", "Make done", checkDone)
	assert.Contains(t, r.Must("digest").Stdout, "scripted: 3 runs, no cost reported")
}

func TestASecondUpPrintsTheLoginLinksAgain(t *testing.T) {
	r := newRig(t, "")
	first := r.Up().Output().Stdout
	again := r.Expect(1, "up")
	assert.Contains(t, again.Stderr, "already running")
	assert.Contains(t, again.Stdout, "?login=")
	assert.Contains(t, first, again.Stdout)
}

func TestDoctorFindsAScriptAsATaskWould(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Write("tools/agent.sh", `[ "$DOGGED_STEP" = report ]`)
	const agents = "agents: {mine: {kind: command, command: [sh, ./tools/agent.sh]}}\n"
	r.Write("dogged.yaml", agents)
	assert.Contains(t, r.Expect(1, "doctor").Stdout, "agent.sh is not committed")

	r.Write("dogged.yaml", agents+"defaults: {copy: [tools]}\n")
	r.Must("doctor")

	r.Write("dogged.yaml", agents)
	r.Git("add", "tools")
	r.Git("commit", "-m", "Add a scripted agent")
	r.Must("doctor")
}
