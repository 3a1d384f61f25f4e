package chaos

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/rig"
)

func audit(t *testing.T, r *rig.Rig, waves int) {
	var payers []string
	for wave := 1; wave <= waves; wave++ {
		for _, k := range kinds {
			shown := r.Show(k.id(wave))
			auditTask(t, r, k, shown)
			auditRuns(t, r, shown)
			if k.name == "approval" {
				payers = append(payers, shown.ID)
				assert.Len(t, shown.EventsOf(task.EventPerformed), 1, shown.ID)
			}
		}
	}
	assert.ElementsMatch(t, payers, r.Lines("paid"), "each approved command runs once")
	auditLimits(t, r.Lines("journal"))
	assert.Empty(t, r.Git("status", "--porcelain"), "the checkout is untouched")
	r.Git("fsck", "--no-dangling")
}

func auditTask(t *testing.T, r *rig.Rig, k kind, shown export.Detail) {
	id := shown.ID
	assert.Equal(t, k.state, shown.State, "%s: %s", id, shown.Reason)
	var steps []string
	for _, call := range r.Calls() {
		// Whether "down" is tried at all depends on its cool-down.
		if call.TaskID == id && call.Agent != "down" {
			steps = append(steps, call.Step)
		}
	}
	assert.Equal(t, k.steps, strings.Join(steps, " "), id)

	assert.Equal(t, k.iterations, shown.Iterations, id)
	assert.Len(t, shown.Attempts, k.iterations, id)
	for i, row := range shown.Attempts {
		assert.Equal(t, i+1, row.Iteration, id)
	}
	assert.Len(t, shown.Repairs, strings.Count(k.steps, "repair"), id)
	assert.Equal(t, k.iterations, strings.Count(r.Read(".dogged/data/attempts/"+id+".jsonl"), "\n"), id)
	assert.Equal(t, shown.Commit, r.Git("rev-parse", shown.Branch), id)
	checks := slices.DeleteFunc(r.Lines("journal"), func(line string) bool { return line != fmt.Sprintf("begin check %s check", id) })
	assert.Len(t, checks, 1+k.iterations, "%s is checked once as a baseline, and once in each iteration", id)
}

// auditRuns compares the runs that the ledger has paid for with those that happened.
func auditRuns(t *testing.T, r *rig.Rig, shown export.Detail) {
	var recorded, happened []string
	for _, run := range shown.Runs {
		if !run.Ended.IsZero() {
			recorded = append(recorded, run.Agent)
		}
	}
	for _, call := range r.Calls() {
		if call.TaskID == shown.ID {
			happened = append(happened, call.Agent)
		}
	}
	assert.ElementsMatch(t, happened, recorded, shown.ID)
}

// auditLimits plays the journal back, and counts what was running at each begin.
func auditLimits(t *testing.T, journal []string) {
	running := map[string]int{}
	for i, line := range journal {
		fields := strings.Fields(line)
		change, who, id := map[string]int{"begin": 1, "end": -1}[fields[0]], fields[1], fields[2]
		limits := map[string]int{"task " + id: 1}
		if who != "check" {
			limits["concurrency"] = concurrency
		}
		if who == "single" {
			limits["max_concurrency"] = 1
		}
		if strings.HasPrefix(id, "lock-") {
			limits["lock"] = 1
		}
		for name, limit := range limits {
			if running[name] += change; change > 0 {
				assert.LessOrEqual(t, running[name], limit, "%s, at the end of:\n%s", name, strings.Join(journal[max(0, i-12):i+1], "\n"))
			}
		}
	}
	for name, count := range running {
		assert.Zero(t, count, "a run of %s never ended", name)
	}
}

func auditSweeps(t *testing.T, r *rig.Rig, laneTasks []string) {
	state := r.Status()
	assert.NotEmpty(t, state.FallbackLog)
	logged := map[string]bool{}
	for _, cycle := range state.FallbackLog {
		assert.False(t, logged[cycle.TaskID], "the cycle of %s is logged twice", cycle.TaskID)
		logged[cycle.TaskID] = true
	}
	for _, id := range laneTasks {
		// A refill is no cycle, and a full log has dropped its oldest.
		assert.True(t, logged[id] || strings.HasSuffix(id, "-auto-refill") || len(logged) == export.LogRows, "%s is in no cycle", id)
		shown := r.Show(id)
		assert.Equal(t, policy.Complete, shown.State, "%s: %s", id, shown.Reason)
		auditRuns(t, r, shown)
	}
}
