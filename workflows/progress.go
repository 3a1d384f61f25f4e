package workflows

import (
	"time"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
	"dogged/internal/worktree"
)

// Launch is what Dogged adds to a Task's input.
type Launch struct {
	// Foreground says that `dogged run` waits for the task, and runs no other.
	Foreground bool `json:"foreground,omitempty"`
	// Follows is the run that the ledger named when this one was asked for. If it names another by
	// now, someone else was first, and this run does nothing.
	Follows string `json:"follows,omitempty"`
	// Progress is where an earlier run of the workflow left off.
	Progress *Progress `json:"progress,omitempty"`
	Retry    *Retry    `json:"retry,omitempty"`
}

// Retry reopens a task that has ended.
type Retry struct {
	// By is empty if no person asked: the tasks that it comes after have completed.
	By      string       `json:"by,omitempty"`
	Note    string       `json:"note,omitempty"`
	Routing task.Routing `json:"routing,omitzero"`
	// Base is the current base, for a task that was complete.
	Base string `json:"base,omitempty"`
}

// Progress is all that a task has become. It is carried into a new run of the workflow, and is in
// the ledger so that a retry can resume long after Temporal has forgotten the task. It is therefore
// a stored format: add to it, and change nothing.
type Progress struct {
	State  policy.State `json:"state"`
	Reason string       `json:"reason,omitempty"`

	Course policy.Course `json:"course"`
	Move   policy.Move   `json:"move"`
	// Finished says that the last move, the report, is made.
	Finished bool          `json:"finished,omitempty"`
	Report   ledger.Report `json:"report,omitzero"`

	Memory prompt.Memory `json:"memory,omitzero"`
	// BestFailing is Memory.Failing as it was at the best checkpoint.
	BestFailing []task.CheckResult `json:"best_failing,omitempty"`
	// Trend holds the latest scores or, with no metric, counts of passing checks.
	Trend   []float64    `json:"trend,omitempty"`
	LastRow task.Attempt `json:"last_row,omitzero"`
	// Filed is the number of the last approach whose failure is recorded.
	Filed int `json:"filed,omitempty"`

	Base      string            `json:"base"`
	After     []string          `json:"after,omitempty"`
	HeldStamp *int64            `json:"held_stamp,omitempty"`
	Head      worktree.Snapshot `json:"head,omitzero"`
	Position  worktree.Position `json:"position,omitzero"`
	Reopened  int               `json:"reopened,omitempty"`

	Routing task.Routing `json:"routing,omitzero"`
	// Started says that an agent has been called.
	Started  bool     `json:"started,omitempty"`
	Executor string   `json:"executor,omitempty"`
	Writers  []string `json:"writers,omitempty"`
	// SpentUSD is what counts against max_cost_usd.
	SpentUSD float64 `json:"spent_usd,omitempty"`

	Pending  *task.Approval `json:"pending,omitempty"`
	Answered *Answered      `json:"answered,omitempty"`
	// Proposal is a pilot's design while its checks wait for approval.
	Proposal *task.Design `json:"proposal,omitempty"`
	// Waived says that a person has let a critic review that is not independent.
	Waived bool `json:"waived,omitempty"`
	// Assessment is the commander's answer in a Blocker Test that is under way.
	Assessment *reply.Blocker `json:"assessment,omitempty"`
	// Diminished says that the diminishing returns now before the critic are logged.
	Diminished bool      `json:"diminished,omitempty"`
	RestUntil  time.Time `json:"rest_until,omitzero"`

	// These count, and so give the keys of, the calls, events and approvals so far.
	Calls     int `json:"calls,omitempty"`
	Events    int `json:"events,omitempty"`
	Approvals int `json:"approvals,omitempty"`
}

// Answered is an approval whose answer has yet to be acted on.
type Answered struct {
	Approval task.Approval `json:"approval"`
	Answer   task.Answer   `json:"answer"`
}
