//go:build integration

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/rig"
)

// stockCLI is the temporal CLI in a workspace where `dogged up` runs.
type stockCLI struct{ *rig.Rig }

func newStockCLI(t *testing.T, lines string) stockCLI {
	r := newRig(t, lines)
	program := filepath.Join(os.Getenv("DOGGED_TEST_TOOLS"), "conda", "bin", "temporal")
	require.FileExists(t, program)
	r.Install("temporal", program)
	r.Up()
	return stockCLI{r}
}

// exits runs a command after `dogged env`, and returns all that it printed.
func (c stockCLI) exits(code int, command string) string {
	c.T.Helper()
	result := c.Shell(`eval "$(dogged env)" && ` + command + " 2>&1")
	require.Equal(c.T, code, result.Code, "%s\n%s%s", command, result.Stdout, result.Stderr)
	return result.Stdout
}

func (c stockCLI) workflow(code int, verb, id, flags string) string {
	c.T.Helper()
	return c.exits(code, "temporal workflow "+verb+" --workflow-id "+id+" "+flags)
}

func taskInput(json string) string { return "--type Task --task-queue dogged --input '" + json + "'" }

const makeDone = `{"goal": "Make done", "checks": ["test -f done"]}`

func TestTemporalCLIStartsAndFindsTasks(t *testing.T) {
	c := newStockCLI(t, rig.Fixes)
	refusal := c.exits(1, "unset TEMPORAL_GRPC_META_AUTHORIZATION && temporal workflow start --workflow-id stranger "+taskInput(makeDone))
	assert.Contains(t, refusal, "dogged env")

	c.workflow(0, "start", "fix", taskInput(makeDone)+" && dogged wait fix")
	done := c.workflow(0, "result", "fix", "")
	assert.Regexp(t, `"branch":"dogged/fix","commit":"`+c.Git("rev-parse", "dogged/fix")+`",.*"state":"complete"`, done)
	assert.Regexp(t, `"iterations":1,.*"pendingApproval":null,.*"state":"complete"`, c.workflow(0, "query", "fix", "--type status"))
	c.workflow(0, "execute", "chore", taskInput(`{"goal": "Idle", "class": "cleanup"}`))
	assert.Contains(t, c.workflow(1, "execute", "unready", taskInput(`{"goal": "Idle", "setup": "false"}`)), "failed: setup")

	for query, want := range map[string]string{
		"DoggedState = 'failed'": "unready", "DoggedClass = 'cleanup'": "chore", "DoggedProfile = 'standard'": "chore",
	} {
		c.Until("the filter "+query, func() bool {
			rows := strings.Split(strings.TrimSpace(c.exits(0, `temporal workflow list --query "`+query+`"`)), "\n")
			// A task's end starts a sweep, whose lanes are tasks with classes too.
			rows = slices.DeleteFunc(rows, func(row string) bool { return strings.Contains(row, " sweep") })
			return len(rows) == 2 && strings.Contains(rows[1], want)
		})
	}

	assert.Contains(t, c.workflow(0, "execute", "fix", taskInput(makeDone)), `"state":"complete"`)
	assert.Contains(t, c.workflow(1, "execute", "fix", taskInput(`{"goal": "Something else"}`)), "choose another id")
	assert.Contains(t, c.workflow(1, "execute", "typo", taskInput(`{"goal": "x", "chekcs": []}`)), "chekcs")
	assert.Contains(t, c.workflow(0, "query", "typo", "--type status"), `"state":"failed"`)
	assert.Contains(t, c.workflow(1, "execute", "bare", taskInput(`"Just a goal"`)), "must be a task")
	assert.Contains(t, c.workflow(1, "execute", "none", "--type Task --task-queue dogged"), "must be a task")
	assert.Len(t, callsFor(c.Rig, "fix", "attempt"), 1)
	assert.Len(t, slices.DeleteFunc(c.Status().Tasks, func(t ledger.Task) bool { return t.Lane != 0 }), 3)
	c.Must("merge", "fix")
}

func TestTemporalCLIAnswersAndSteers(t *testing.T) {
	c := newStockCLI(t, "await go\n"+asksToPublish)
	signal := func(input string) { c.workflow(0, "signal", "fix", "--name approval "+input) }
	const approve = `--input '{"id": "fix:1", "decision": "approve", "by": "ci"}'`
	const stale = `--input '{"id": "fix:0", "decision": "approve"}'`
	c.workflow(0, "start", "fix", taskInput(makeDone))
	awaitAttempts(c.Rig, "fix", 1)
	signal(approve) // early
	c.workflow(0, "signal", "fix", `--name persistence --input '"exhaustive"'`)
	c.Touch("go")
	c.Await("fix", policy.BlockedApproval)
	c.Must("pause")

	for _, input := range []string{stale, `--input '{"id": "fix:1", "decision": "maybe"}'`, `--input 42`, ""} {
		signal(input)
	}
	assert.Contains(t, c.workflow(1, "update execute", "fix", "--name approval "+stale), "the pending approval is fix:1")
	assert.Regexp(t, `"id":"fix:1".*"state":"blocked-approval"`, c.workflow(0, "query", "fix", "--type status"))
	assert.Empty(t, c.Lines("published"))
	c.workflow(0, "update execute", "fix", "--name approval "+approve)
	signal(approve) // repeated
	c.Must("resume")

	shown := c.Await("fix", policy.Complete)
	assert.Len(t, shown.EventsOf(task.EventSignalIgnored), 6)
	assert.Equal(t, policy.Exhaustive, shown.Profile)
	assert.Equal(t, []string{"fix"}, c.Lines("published"))
	assert.Equal(t, "ci", c.Status().ApprovalLog[0].By)
}

func TestTemporalCLICancelsAndTerminates(t *testing.T) {
	c := newStockCLI(t, `on attempt && [ ! -e $SCRATCH/mended ] && { trap 'touch $SCRATCH/stopped-$DOGGED_TASK_ID; exit' TERM; touch $SCRATCH/begun-$DOGGED_TASK_ID; await never; }
`+rig.Fixes)
	for _, verb := range []string{"cancel", "terminate"} {
		c.workflow(0, "start", verb, taskInput(makeDone))
		c.Until("the agent to begin", func() bool { return c.Touched("begun-" + verb) })
		c.workflow(0, verb, verb, "")
		c.Await(verb, policy.Cancelled)
		c.Until("the agent to be stopped", func() bool { return c.Touched("stopped-" + verb) })
	}
	c.Touch("mended")
	c.Must("retry", "cancel", "terminate")
	c.Must("wait", "cancel", "terminate")
}

func TestApproveWithTemporalExample(t *testing.T) {
	c := newStockCLI(t, asksToPublish)
	script := "sh '" + examplePath(t, "approve-with-temporal.sh") + "' "

	assert.Contains(t, c.exits(0, script+"release '"+makeDone+"' approve"), "Publish it?")
	assert.Contains(t, c.exits(1, script+"refused '"+makeDone+"' reject"), "rejected-by-user")
	assert.Contains(t, c.exits(1, script+`typo '{"gaol": "x"}' approve`), "gaol")

	assert.Equal(t, []string{"release"}, c.Lines("published"))
}
