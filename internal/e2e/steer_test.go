package e2e

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

func TestRetryFromEachEnd(t *testing.T) {
	r := newRig(t, `if [ -e $SCRATCH/mended ]; then on attempt && touch done; else
on attempt && echo kept >earlier
case $DOGGED_TASK_ID:$DOGGED_STEP in
deferred:attempt) exit 1 ;;
deferred:replan) reply '{"plan": ""}' ;;
rejected-diminishing:attempt) echo $DOGGED_ITERATION >motion ;;
rejected-diminishing:diminishing) reply '{"decision": "give_up", "reason": "No gain."}' ;;
rejected-by-user:attempt) reply '{"status": "needs_approval", "approval": {"reason": "Publish?"}}' ;;
failed:attempt) touch done ;;
failed:report) reply garbage ;;
cancelled:attempt) touch $SCRATCH/begun; await never ;;
esac; fi`, "profiles: {persistent: {max_iterations: 5}}")
	ends := []string{"deferred", "deferred-exhausted", "rejected-diminishing", "rejected-by-user", "failed", "cancelled"}
	r.Up()
	queueFile(r, strings.Join(pluck(ends, func(id string) string {
		return "- {id: " + id + ", goal: End " + id + ", checks: [test -f done, test -f earlier]}\n"
	}), ""))
	r.Expect(3, "wait", "rejected-by-user")
	assert.Contains(t, r.Expect(1, "retry", "rejected-by-user").Stderr, "has not ended")
	r.Must("reject", "rejected-by-user")
	r.Until("the agent to begin", func() bool { return r.Touched("begun") })
	r.Must("cancel", "cancelled")
	require.Equal(t, strings.Join(pluck(ends, func(id string) string { return id + " " + id + "\n" }), ""),
		r.Expect(1, append([]string{"wait"}, ends...)...).Stdout)
	assert.Empty(t, callsFor(r, "cancelled", "report"))

	r.Touch("mended")
	r.Must(append([]string{"retry", "--note=Look in testdata."}, ends...)...)
	r.Must(append([]string{"wait"}, ends...)...)

	assert.Equal(t, []string{"attempt", "review", "report", "report", "report"}, stepsOf(callsFor(r, "failed")))
	assert.Equal(t, 6, r.Show("deferred-exhausted").Iterations)
	assert.Equal(t, 1, r.Show("cancelled").Iterations)
	assert.Contains(t, r.Prompt("deferred", "attempt"), "Look in testdata.")
	assert.Contains(t, r.Read(".dogged/artifacts/failed/result.md"), "**complete**")
}

func TestMergeAndItsRefusals(t *testing.T) {
	r := newRig(t, `on attempt && echo "$DOGGED_TASK_ID" >done && rm -f broken`)
	r.Up()
	r.Must("run", "Make done", "--id=fix", checkDone, "--check=test ! -e broken")
	assert.Contains(t, r.Must("diff", "fix").Stdout, "+++ b/done\n@@ -0,0 +1 @@\n+fix\n")
	refused := func(want string) {
		t.Helper()
		before := checkoutOf(r)
		assert.Regexp(t, want, r.Expect(1, "merge", "fix").Stderr)
		assert.Equal(t, before, checkoutOf(r))
	}
	r.Write("done", "mine\n")
	refused(`(?s)uncommitted.*dogged retry fix`)
	gittest.Commit(t, r.Dir, "Do it by hand", nil)
	refused(`(?s)conflict.*dogged retry fix`)
	r.Git("rm", "-q", "done")
	gittest.Commit(t, r.Dir, "Break it", gittest.Files{"broken": ""})
	refused(`(?s)test ! -e broken.*dogged retry fix`)

	r.Must("retry", "fix")
	r.Must("wait", "fix")
	r.Write(".git/hooks/pre-commit", "#!/bin/sh\necho the hook says no; test -e \"$SCRATCH/fine\"\n")
	refused("the hook says no")
	r.Touch("fine")
	r.Write("README", "an edit of something else\n")
	parent := r.Git("rev-parse", "HEAD")
	r.Must("merge", "fix")

	assert.Equal(t, parent+" Test User Make done", r.Git("log", "-1", "--format=%P %an %s"))
	assert.Equal(t, " M README", r.Git("status", "--porcelain"))
	assert.Equal(t, "fix\n", r.Read("done"))
	refused("merged already")
	assert.Contains(t, r.Expect(1, "retry", "fix").Stderr, "merged already")
}

func TestPauseAndLogs(t *testing.T) {
	r := newRig(t, `on attempt && { printf 'first \033[2J words\n'; await go; echo last words; }`+"\n"+rig.Fixes)
	r.Must("pause")
	r.Up()
	r.Must("add", "Make done", "--id=fix", checkDone)
	awaitReason(r, "fix", "paused")
	assert.Contains(t, r.Expect(1, "merge", "fix").Stderr, "only a complete task")
	logs := r.Start("logs", "fix", "-f")
	assert.Empty(t, r.Calls())

	r.Must("resume")
	r.Until("the live log", func() bool { return strings.Contains(logs.Output().Stdout, "first") })
	r.Touch("go")

	result := logs.Wait()
	assert.Equal(t, 0, result.Code)
	assert.Equal(t, 1, strings.Count(result.Stdout, "last words"))
	assert.Contains(t, result.Stdout, "A scripted summary.")
	assert.NotContains(t, result.Stdout, "\x1b")
}

// keysOf returns the names in a JSON object.
func keysOf(t *testing.T, object string) []string {
	t.Helper()
	var fields map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(object), &fields))
	return slices.Collect(maps.Keys(fields))
}

func TestExportedFiles(t *testing.T) {
	r := newRig(t, `on attempt && [ $DOGGED_ITERATION = 1 ] && reply '{"status": "failed", "note": "No luck.", "learning": "Dates are UTC."}'
on attempt && await go
`+rig.Fixes)
	run := r.Start("run", "Make done", "--id=fix", checkDone, "--json")
	awaitAttempts(r, "fix", 2)
	r.Until("the attempt log", func() bool { return r.Read(".dogged/data/attempt-log.jsonl") != "" })
	row := r.Read(".dogged/data/attempt-log.jsonl")
	assert.Subset(t, keysOf(t, row), strings.Fields("ts task_id approach_id iteration verdict note learning evidenceRef"))
	assert.Contains(t, r.Prompt("fix", "attempt"), "Dates are UTC.")
	r.Touch("go")

	assert.Subset(t, keysOf(t, run.Wait().Stdout), strings.Fields("id state phase reason class profile iterations branch attempts events"))
	assert.Empty(t, r.Read(".dogged/data/attempt-log.jsonl"))
	assert.Equal(t, row, strings.SplitAfter(r.Read(".dogged/data/attempts/fix.jsonl"), "\n")[0])
	shown := r.Show("fix")
	assert.Equal(t, []policy.Verdict{"failed", "complete"}, verdictsOf(shown.Attempts))
	assert.DirExists(t, filepath.Join(r.Dir, shown.Attempts[0].EvidenceRef))
	assert.Contains(t, r.Read(".dogged/artifacts/fix/result.md"), "A scripted summary")
	assert.JSONEq(t, r.Must("status", "--json").Stdout, r.Read(".dogged/data/dashboard-state.json"))
	assert.Subset(t, keysOf(t, r.Read(".dogged/data/dashboard-state.json")),
		strings.Fields("tasks agents blockerGateLog pendingApprovals persistenceOverrides diminishingReturnsLog approvalLog criticLog"))

	var registry struct{ Entries []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(r.Read(".dogged/data/factory-state.antipatterns.json")), &registry))
	require.Len(t, registry.Entries, 1)
	assert.Subset(t, keysOf(t, string(registry.Entries[0])),
		strings.Fields("fingerprint task_type inputs_hash failure_kind first_seen last_seen count sample_evidence"))
}
