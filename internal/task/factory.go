package task

import (
	"strings"
	"time"

	"dogged/internal/policy"
)

// Job is what a lane's task works on. A user's task has the zero Job.
type Job struct {
	Lane policy.Lane `json:"lane"`
	// CandidateID is what the critic or the pilot is given, and Seed what Discovery is.
	CandidateID string `json:"candidate_id,omitempty"`
	Seed        string `json:"seed,omitempty"`
	// Design is a pilot's, once its checks may run.
	Design *Design `json:"design,omitempty"`
}

// Design is the commander's plan for a pilot, with the checks that will judge it.
type Design struct {
	Plan   string   `json:"plan"`
	Checks []string `json:"checks"`
	// Page is the file that lane 9 opens, and Expect the text that it should show.
	Page   string `json:"page,omitempty"`
	Expect string `json:"expect,omitempty"`
	// Approved says that a person has let the checks run outside the sandbox.
	Approved bool `json:"approved,omitempty"`
}

// MayRun reports whether the checks, which a model wrote, may be run without asking a person.
func (d Design) MayRun(sandboxed bool) bool { return sandboxed || d.Approved || len(d.Checks) == 0 }

// Cycle is a row of the fallback log.
type Cycle struct {
	TS     time.Time   `json:"ts"`
	Lane   policy.Lane `json:"lane"`
	TaskID string      `json:"task_id"`
	// Verdict is the task's state when the sweep moved on, and Reason says why it was in it.
	Verdict policy.State `json:"verdict"`
	Reason  string       `json:"reason"`
	// Sweep is the number of the sweep.
	Sweep int64 `json:"sweep"`
}

// Lesson is what a user's task or a pilot had learned when it ended.
type Lesson struct {
	Seq       int64        `json:"seq"`
	TaskID    string       `json:"task_id"`
	Title     string       `json:"title"`
	State     policy.State `json:"state"`
	Learnings []string     `json:"learnings"`
}

// VerificationStatus is how far a verification has come.
type VerificationStatus string

// The statuses of a verification.
const (
	VerificationPending VerificationStatus = "pending"
	// VerificationDeferred waits for leave to make the page's writes.
	VerificationDeferred VerificationStatus = "deferred"
	VerificationPassed   VerificationStatus = "passed"
	VerificationFailed   VerificationStatus = "failed"
	// VerificationDropped had a task that ended without finishing it.
	VerificationDropped VerificationStatus = "dropped"
)

// Verification asks lane 9 whether a page shows a text.
type Verification struct {
	ID int64 `json:"id"`
	// TS is when it last changed.
	TS time.Time `json:"ts"`
	// URL is a user's page. For a pilot it is a path within PilotCommit, which Dogged serves.
	URL         string        `json:"url"`
	Expect      string        `json:"expect"`
	Steps       []BrowserStep `json:"steps,omitempty"`
	PilotID     string        `json:"pilot_id,omitempty"`
	PilotCommit string        `json:"pilot_commit,omitempty"`

	Status VerificationStatus `json:"status"`
	// TaskID is the lane's task that has taken it.
	TaskID string `json:"task_id,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Screenshot and DOM are paths, relative to the workspace's root.
	Screenshot string `json:"screenshot,omitempty"`
	DOM        string `json:"dom,omitempty"`
	// Deferred is set while the page's writes wait for approval.
	Deferred *DeferredWrites `json:"deferred,omitempty"`
}

// DeferredWrites are the writes that a page was kept from making.
type DeferredWrites struct {
	Request
	URLs []string `json:"urls"`
	// Without is the verification's status if they are never made.
	Without VerificationStatus `json:"without"`
}

// Unsure returns the request to make again for an act that was cut off.
func (r Request) Unsure() Request {
	const warning = "Dogged was stopped while performing this, so it may have happened in part or in full. Approve only to do it again. "
	r.Reason = warning + strings.TrimPrefix(r.Reason, warning)
	return r
}

// Subject says what is verified.
func (v Verification) Subject() string {
	if v.PilotID != "" {
		return v.PilotID + ":/" + v.URL
	}
	return v.URL
}

// EventDesign records that a pilot has its plan and checks.
const EventDesign EventType = "design"

// VerdictEscalated is the Blocker Test's verdict when it calls for a person.
const VerdictEscalated = "escalated"
