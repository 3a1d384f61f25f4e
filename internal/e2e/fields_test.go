package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

func TestBaseSetupCopyProtectAndTimeout(t *testing.T) {
	r := newRig(t, `case $DOGGED_TASK_ID:$DOGGED_STEP:$DOGGED_ITERATION in
guarded:attempt:1) echo true >test.sh; exit ;;
slow:attempt:1) await never ;;
esac
`+rig.Fixes)
	old := gittest.Commit(t, r.Dir, "Add a test", gittest.Files{"test.sh": "test -f done\n"})
	gittest.Commit(t, r.Dir, "Move on", gittest.Files{"newer": ""})
	r.Write(".env", "KEY=dummy\n")

	r.Expect(1, "run", taskFile(r, `
- {id: guarded, goal: Pass the test, checks: [sh test.sh], protect: ["*.sh"]}
- id: prepared
  goal: Use the set-up
  base: `+old+`
  copy: [.env]
  setup: cat .env >>$SCRATCH/setups
  checks: [test -f done, test -f .env, test ! -e newer]
- {id: unprepared, goal: Never start, setup: "echo no such package; exit 7"}
- {id: slow, goal: Hang once, checks: [test -f done], timeout: 5s}
`))

	assert.Equal(t, []policy.Verdict{"stall", "complete"}, verdictsOf(r.Show("guarded").Attempts))
	assert.Regexp(t, `undone.*test\.sh`, r.Prompt("guarded", "attempt"))
	assert.Equal(t, "done", r.Git("diff", "--name-only", "main", "dogged/guarded"))

	assert.Equal(t, policy.Complete, r.Show("prepared").State)
	assert.Equal(t, []string{"KEY=dummy"}, r.Lines("setups"))
	assert.Equal(t, "done", r.Git("diff", "--name-only", old, "dogged/prepared"))

	unprepared := r.Show("unprepared")
	assert.Equal(t, policy.Failed, unprepared.State)
	assert.Contains(t, unprepared.Reason, "exit code 7: no such package")
	assert.Empty(t, callsFor(r, "unprepared"))

	assert.Equal(t, []policy.Verdict{"failed", "complete"}, verdictsOf(r.Show("slow").Attempts))
	assert.Contains(t, r.Read(".dogged/data/factory-state.antipatterns.json"), `"failure_kind":"timeout"`)
}

func TestTasksStartByPriorityThenAge(t *testing.T) {
	r := newRig(t, rig.Fixes, "concurrency: 1")
	queueFile(r, numberedTasks("low", 1, "priority: low")+numberedTasks("old", 2, ""))
	queueFile(r, numberedTasks("new", 1, "")+numberedTasks("high", 2, "priority: high"))
	r.Up()

	want := []string{"high-1", "high-2", "old-1", "old-2", "new-1", "low-1"}
	r.Must(append([]string{"wait"}, want...)...)
	assert.Equal(t, want, pluck(r.Calls("attempt"), func(c rig.Call) string { return c.TaskID }))
}

func TestLockKeepsTasksApartAndHoldsNoSlot(t *testing.T) {
	r := newRig(t, fixesWhenTold)
	r.Up()
	r.Must("add", "Use the database", "--id=holder", "--lock=db", checkDone)
	awaitAttempts(r, "holder", 1)
	r.Touch("second")
	r.Touch("free")
	r.Must("add", "Use it too", "--id=second", "--lock=db", checkDone)
	awaitReason(r, "second", "holder")
	r.Must("run", "Use nothing", "--id=free", checkDone)
	assert.Empty(t, callsFor(r, "second"))

	r.Touch("holder")
	r.Must("wait", "holder", "second")
}

func TestAfterStartsFromTheWorkOfOthers(t *testing.T) {
	r := newRig(t, `on attempt && echo work >"$DOGGED_TASK_ID.txt"
case $DOGGED_TASK_ID:$DOGGED_STEP in left:attempt | right:attempt) echo "$DOGGED_TASK_ID" >README ;; esac`)
	r.Up()
	queueFile(r, `
- {id: both, goal: Join, after: [left, broken], checks: [test -f left.txt, test -f broken.txt]}
- {id: left, goal: Left}
- {id: right, goal: Right}
- {id: broken, goal: Broken, setup: test -f $SCRATCH/mended}
- {id: clash, goal: Clash, after: [left, right]}
`)
	assert.Contains(t, r.Await("both", policy.Deferred).Reason, "broken")
	assert.Contains(t, r.Await("clash", policy.Deferred).Reason, "README")
	assert.Empty(t, append(callsFor(r, "both"), callsFor(r, "clash")...))

	r.Touch("mended")
	assert.Equal(t, "broken\n", r.Must("retry", "--failed").Stdout)
	r.Must("wait", "broken", "both")
	assert.Equal(t, "left", r.Git("show", "dogged/both:README"))
}

// costlyResult is a script's line that ends as claude does, having cost a dollar and been denied a command.
func costlyResult(message string) string {
	return `echo '{"type": "result", "subtype": "success", "result": "` + message + `", "total_cost_usd": 1, ` +
		`"permission_denials": [{"tool_name": "Bash", "tool_input": {"command": "make deploy"}}]}'` + "\n"
}

func TestAllowAndCostCaps(t *testing.T) {
	r := newRig(t, "")
	costly := r.WriteScratch("costly", "#!/bin/sh\ncat >/dev/null\necho \"$*\" >$SCRATCH/arguments\n"+costlyResult("Nothing done."))
	configure := func(agentCap, dailyCap string) {
		r.Write("dogged.yaml", "agents:\n  costly: {kind: claude, command: ["+costly+"], max_cost_usd_per_day: "+agentCap+"}\nmax_cost_usd_per_day: "+dailyCap+"\n")
	}
	configure("3", "4")
	assert.Contains(t, r.Up().Output().Stdout, "$4.00 a day")

	summary := r.Expect(1, "run", "Spend", "--id=capped", "--max-cost-usd=2", "--allow=npm install", "--check=sh test.sh").Stdout
	assert.Contains(t, summary, "make deploy")
	assert.Contains(t, r.Lines("arguments")[0], "Bash(npm install *)")
	assert.Contains(t, r.Lines("arguments")[0], "Bash(sh")
	capped := r.Show("capped")
	assert.Equal(t, policy.DeferredExhausted, capped.State)
	assert.Equal(t, "cost-exhausted", capped.Reason)
	assert.Equal(t, 2, capped.Iterations)

	r.Must("retry", "capped")
	awaitReason(r, "capped", "costly has spent today's $3.00")
	configure("10", "4")
	r.Await("capped", policy.DeferredExhausted)
	r.Must("retry", "capped")
	throttled := r.Await("capped", policy.WaitingRateLimit)
	assert.Contains(t, throttled.Reason, "today's $4.00 is spent")
	assert.Equal(t, 4, throttled.Iterations)
}
