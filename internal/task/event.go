package task

import (
	"time"

	"dogged/internal/policy"
)

// EventType says what an event records.
type EventType string

// The event types.
const (
	EventAdded              EventType = "added"
	EventState              EventType = "state"
	EventBaseline           EventType = "baseline"
	EventIteration          EventType = "iteration"
	EventReplan             EventType = "replan"
	EventAgentSwitch        EventType = "agent-switch"
	EventPersistence        EventType = "persistence-override"
	EventBlockerTest        EventType = "blocker-test"
	EventDiminishing        EventType = "diminishing-returns"
	EventCriticDecision     EventType = "critic-decision"
	EventReview             EventType = "review"
	EventRepair             EventType = "repair"
	EventAntiPatternWarning EventType = "anti-pattern-warning"
	EventApproachSkipped    EventType = "approach-skipped"
	EventApprovalRequested  EventType = "approval-requested"
	EventApprovalAnswered   EventType = "approval-answered"
	EventPerformed          EventType = "approval-performed"
	EventSignalIgnored      EventType = "signal-ignored"
	EventRetry              EventType = "retry"
	EventMerged             EventType = "merged"
)

// Event is one thing that happened to a task. Message tells it to a person; the other fields are
// set as the type calls for. The dashboard's logs are events of one or two types.
type Event struct {
	// Key makes writing the event again harmless. It is unique within the task.
	Key     string    `json:"-"`
	TS      time.Time `json:"ts"`
	Type    EventType `json:"type"`
	TaskID  string    `json:"task_id"`
	Message string    `json:"message"`

	State      policy.State `json:"state,omitempty"`
	Iteration  int          `json:"iteration,omitempty"`
	ApproachID string       `json:"approach_id,omitempty"`
	Verdict    string       `json:"verdict,omitempty"`

	Role    policy.Role    `json:"role,omitempty"`
	From    string         `json:"from,omitempty"`
	To      string         `json:"to,omitempty"`
	Trigger policy.Trigger `json:"trigger,omitempty"`
	Cause   string         `json:"cause,omitempty"`

	Profile     policy.Profile `json:"profile,omitempty"`
	RequestedBy string         `json:"requestedBy,omitempty"`

	Questions *policy.Questions `json:"questions,omitempty"`

	Metric string    `json:"metric,omitempty"`
	Trend  []float64 `json:"trend,omitempty"`

	Agent       string           `json:"agent,omitempty"`
	Independent *bool            `json:"independent,omitempty"`
	Findings    []policy.Finding `json:"findings,omitempty"`
	// Tests are the test files that the reviewed work changed or deleted.
	Tests []string `json:"tests,omitempty"`

	ApprovalID string          `json:"id,omitempty"`
	Decision   policy.Decision `json:"decision,omitempty"`
	By         string          `json:"by,omitempty"`
	Note       string          `json:"note,omitempty"`
}
