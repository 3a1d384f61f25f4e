package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

func TestWithNoFactoryBlockOnlyTheChoresRun(t *testing.T) {
	r := newRig(t, rig.Fixes)
	r.Up()
	r.Must("add", "Do it", "--id", "mine", checkDone)
	r.Await("mine", policy.Complete)
	calls := len(r.Calls())
	r.Until("the sweep that the task's end starts", func() bool { return r.Status().WorkspaceIdle })
	r.Must("portfolio", "add", "An idea")
	r.Must("pause")
	site := newWebsite(t, map[string]string{"/": "Hello &amp; welcome"})
	r.Must("verify", site.URL, "--expect", "Hello & welcome")
	r.Must("verify", site.URL, "--expect", "Goodbye")
	sweep(r)

	state := r.Status()
	assert.Equal(t, []policy.Lane{8, 10, 9, 10}, lanesOf(state.FallbackLog))
	assert.Equal(t, 4, state.DiscoveryFloorCounter)
	assert.Equal(t, task.VerificationPassed, state.Verifications[0].Status)
	assert.Equal(t, task.VerificationFailed, state.Verifications[1].Status)
	assert.Len(t, r.Calls(), calls)
	assert.Contains(t, r.Must("lanes").Stdout, "no factory block")
	assert.Empty(t, sweep(r))
}

func TestFactoryGoesIdleWhenNothingTurnsUp(t *testing.T) {
	r := newFactory(t, `on discovery && reply '{"candidates": []}'`)
	r.Up()
	for range 4 {
		sweep(r)
	}
	assert.True(t, r.Status().WorkspaceIdle)
	assert.Len(t, r.Calls(), 1)
	assert.Contains(t, r.Read(".dogged/data/digest.md"), "workspace-idle")
	discovery := rig.Decode[export.Lanes](r, "lanes", "--json").Lanes[policy.LaneDiscovery-1]
	assert.WithinDuration(t, time.Now().Add(2*time.Hour), discovery.RestingUntil, rig.Patience)
}

func TestCapHoldsForALaneThatKeepsFailing(t *testing.T) {
	r := newFactory(t, `on discovery && reply 'no JSON'`, "max_runs_per_day: 3")
	cycles := sweep(r)
	discovery := cycleOf(t, cycles, policy.LaneDiscovery)
	assert.Equal(t, policy.WaitingRateLimit, discovery.Verdict)
	assert.Equal(t, policy.VerdictFailed, r.Show(discovery.TaskID).Attempts[0].Verdict)
	assert.Contains(t, lanesOf(cycles), policy.LaneDigest)
	sweep(r)
	assert.Len(t, r.Calls(), 3, "a second ask counts too")
}

func TestUsersTaskWaitsForALanesAgentAndThenGoesFirst(t *testing.T) {
	r := newFactory(t, "on discovery && await go\n"+`[ $DOGGED_TASK_ID = mine ] && on attempt && await finish`+"\n")
	r.Write("dogged.yaml", r.Read("dogged.yaml")+"\nconcurrency: 1\n")
	r.Up()
	dispatch := r.Start("dispatch")
	r.Until("Discovery", func() bool { return len(r.Calls()) == 1 })
	r.Must("add", "Mine", "--id", "mine")
	r.Until("the task to wait", func() bool { return r.Show("mine").Reason == "every slot is in use" })
	r.Touch("go")
	require.Equal(t, 0, dispatch.Wait().Code)
	assert.Equal(t, []policy.Lane{5, 8, 10}, lanesOf(r.Status().FallbackLog))
	r.Await("mine", policy.Running)
	r.Touch("finish")
	r.Until("the sweep that its end starts", func() bool { return len(r.Calls("portfolio-review")) > 0 })
}

func TestSweepSurvivesKillsAndRepeatsNoAgentRun(t *testing.T) {
	r := newFactory(t, "sleep 0.2\n")
	up := r.Up()
	for calls := 1; calls <= 4; calls++ {
		dispatch := r.Start("dispatch")
		r.Until("the next agent run", func() bool { return len(r.Calls()) >= calls })
		dispatch.Crash()
		up.Crash()
		up = r.Up()
	}
	sweep(r)
	runs := map[string]int{}
	for _, call := range r.Calls() {
		runs[call.TaskID]++
		assert.Equal(t, 1, runs[call.TaskID], call.TaskID)
	}
	state := r.Status()
	assert.Len(t, state.Portfolio, 4)
	assert.Len(t, state.Portfolio[0].History, 1)
	assert.Equal(t, []policy.Lane{5, 1, 3, 6}, lanesOf(state.FallbackLog)[:4])
}

func TestCleanupKeepsAllThatIsTheUsers(t *testing.T) {
	r := newRig(t, `on attempt && echo "$PWD" >>"$SCRATCH/worktrees" && ln -s "$SCRATCH/precious" link; true`)
	gittest.Write(t, r.Scratch, gittest.Files{"precious/file": "mine\n"})
	for _, id := range []string{"clean", "dirty", "linked"} {
		r.Must("run", "Task "+id, "--id", id, "--review", "off")
	}
	trees, precious := r.Lines("worktrees"), filepath.Join(r.Scratch, "precious")
	gittest.Write(t, trees[1], gittest.Files{"unsaved": "work\n"})
	gittest.Write(t, filepath.Dir(trees[0]), gittest.Files{"not-a-task/file": "mine\n"})
	require.NoError(t, os.RemoveAll(trees[2]))
	require.NoError(t, os.Symlink(precious, trees[2]))
	r.Write("untracked", "mine\n")
	r.Write(".dogged/notes.txt", "mine\n")

	assert.Contains(t, cycleOf(t, sweep(r), policy.LaneCleanup).Reason, "kept the worktree of dirty")
	assert.NoDirExists(t, trees[0])
	for _, path := range []string{trees[1] + "/unsaved", trees[2] + "/file", trees[1] + "/../not-a-task/file", precious + "/file", r.Dir + "/untracked", r.Dir + "/.dogged/notes.txt"} {
		assert.FileExists(t, path)
	}
	assert.Len(t, strings.Fields(r.Git("branch", "--list", "dogged/*", "--format=%(refname)")), 3)
	assert.NotContains(t, lanesOf(sweep(r)), policy.LaneCleanup, "what it must keep is not work again")

	state := filepath.Join(r.Dir, ".dogged", "state")
	require.Equal(t, 0, r.Shell("cd .dogged/state && rm -f ledger.db* && cp backups/ledger-*.db ledger.db").Code)
	assert.FileExists(t, filepath.Join(state, "ledger.db"))
	r.Must("merge", "clean")
	r.Must("run", "After the restore", "--review", "off")
	assert.Equal(t, policy.Complete, r.Show("dirty").State)
}

func TestScheduleTicksNeverOverlapOrCatchUp(t *testing.T) {
	r := newRig(t, `on discovery && await go && reply '{"candidates": []}'`, `factory: {theme: Bees, cron: "* * * * *"}`)
	last := func() ledger.Sweep { return rig.Decode[export.Lanes](r, "lanes", "--json").LastSweep }
	configure := func(cron string) {
		r.Write("dogged.yaml", strings.Split(r.Read("dogged.yaml"), "cron:")[0]+cron+"}\n")
	}
	up := r.Up()
	r.Until("a tick of the one-minute cron", func() bool { return len(r.Calls()) == 1 })

	configure(`cron: "@every 1s"`)
	dispatch := r.Start("dispatch")
	time.Sleep(4 * time.Second) // ticks and the trigger come while the sweep is held
	assert.EqualValues(t, 1, last().Number)
	r.Touch("go")
	assert.Equal(t, 0, dispatch.Wait().Code)
	r.Until("more ticks", func() bool { return last().Number >= 4 })

	up.Crash()
	before := last().Number
	time.Sleep(10 * time.Second) // ten ticks are missed
	configure(never)
	r.Up()
	sweep(r)
	sweep(r)
	assert.LessOrEqual(t, last().Number-before, int64(5), "the two asked for, and few of those missed")
}
