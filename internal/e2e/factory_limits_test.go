package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/testkit/rig"
	"dogged/internal/workspace"
)

func TestMergeDoesNotRunAModelsChecksOutsideTheSandboxUnapproved(t *testing.T) {
	r := newFactory(t, "")
	r.Git("config", "user.name", "Owner")
	r.Git("config", "user.email", "owner@example.com")
	r.Up()
	id := cycleOf(t, sweep(r), policy.LanePilot).TaskID
	r.Must("approve", id)
	pilot := r.Await(id, policy.Complete).Definition

	books, err := ledger.Open((&workspace.Workspace{Root: r.Dir}).LedgerPath())
	require.NoError(t, err)
	defer books.Close()
	pilot.Job.Design.Approved = false // as for a pilot that was built while the sandbox was on
	require.NoError(t, books.Redefine(pilot))
	assert.Contains(t, r.Expect(1, "merge", id).Stderr, "a model wrote its checks")

	pilot.Job.Design.Approved = true
	require.NoError(t, books.Redefine(pilot))
	r.Must("merge", id)
}

func TestAProposalWhoseSmokeTestMustWaitIsPaidForOnce(t *testing.T) {
	r := newRig(t, `case $DOGGED_TASK_ID/$DOGGED_STEP in *-prompt-self-review/report) reply '{"summary": "s", "learning": "Read the tests first."}' ;; esac`,
		"factory: {"+never+", prompt_review_after: 1, max_runs_per_day: 1}")
	r.Must("run", "Anything")
	review := cycleOf(t, sweep(r), policy.LanePrompts)
	require.Equal(t, policy.WaitingRateLimit, review.Verdict)

	r.Write("dogged.yaml", strings.Replace(r.Read("dogged.yaml"), "max_runs_per_day: 1", "max_runs_per_day: 9", 1))
	r.Up()
	assert.Contains(t, r.Await(review.TaskID, policy.Complete).Reason, "Read the tests first.")
	assert.Len(t, slices.DeleteFunc(r.Calls("report"), func(c rig.Call) bool { return c.TaskID != review.TaskID }), 1)
}
