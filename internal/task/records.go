package task

import (
	"time"

	"dogged/internal/policy"
)

// Attempt is one iteration's row in the attempt log.
type Attempt struct {
	TS         time.Time      `json:"ts"`
	TaskID     string         `json:"task_id"`
	ApproachID string         `json:"approach_id"`
	Iteration  int            `json:"iteration"`
	Verdict    policy.Verdict `json:"verdict"`
	Note       string         `json:"note"`
	Learning   string         `json:"learning"`
	// EvidenceRef is the folder of the prompt, the agent's log and the checks' output, relative to
	// the workspace's root.
	EvidenceRef string `json:"evidenceRef"`

	Agent        string   `json:"agent,omitempty"`
	Commit       string   `json:"commit,omitempty"`
	ChecksPassed int      `json:"checks_passed"`
	ChecksTotal  int      `json:"checks_total"`
	Metric       *float64 `json:"metric,omitempty"`
	// Repair is set if the iteration was a repair.
	Repair policy.Settlement `json:"repair,omitempty"`
	// Denied are the commands that the agent was not allowed to run.
	Denied []string `json:"denied,omitempty"`
	// Undone are the protected files whose changes were undone.
	Undone []string `json:"undone,omitempty"`
}

// Outcome is how a task ended: the workflow's result, or the details of its failure.
type Outcome struct {
	State  policy.State `json:"state"`
	Reason string       `json:"reason"`
	Branch string       `json:"branch"`
	Commit string       `json:"commit"`
}

// Failure is an approach that ended badly, as the anti-pattern registry counts it.
type Failure struct {
	TS         time.Time    `json:"ts"`
	TaskID     string       `json:"task_id"`
	ApproachID string       `json:"approach_id"`
	TaskType   policy.Class `json:"task_type"`
	InputsHash string       `json:"inputs_hash"`
	Kind       string       `json:"failure_kind"`
	Slug       string       `json:"approach"`
	// GoalHash is the same for all approaches to one goal, so that a commander can be shown them.
	GoalHash string `json:"goal_hash"`
	Evidence string `json:"evidence"`
}

// AntiPattern is an entry of the registry.
type AntiPattern struct {
	Fingerprint    string       `json:"fingerprint"`
	TaskType       policy.Class `json:"task_type"`
	InputsHash     string       `json:"inputs_hash"`
	FailureKind    string       `json:"failure_kind"`
	FirstSeen      time.Time    `json:"first_seen"`
	LastSeen       time.Time    `json:"last_seen"`
	Count          int          `json:"count"`
	SampleEvidence string       `json:"sample_evidence"`
	Approach       string       `json:"approach"`
}

// Reservation is an iteration claimed by a repair: a row of the table repair_attempts.
type Reservation struct {
	TS        time.Time `json:"ts"`
	TaskID    string    `json:"parentTaskId"`
	Iteration int       `json:"iteration"`
	// Settlement is empty while the repair runs.
	Settlement policy.Settlement `json:"settlement,omitempty"`
}

// Run is one call of an agent, with what it cost.
type Run struct {
	// Key is the run's folder within its task's artifacts.
	Key     string      `json:"key"`
	TaskID  string      `json:"task_id"`
	Role    policy.Role `json:"role"`
	Agent   string      `json:"agent"`
	Host    string      `json:"host"`
	Started time.Time   `json:"started"`
	// Ended is zero while the run goes on.
	Ended        time.Time      `json:"ended,omitzero"`
	Model        string         `json:"model,omitempty"`
	InputTokens  int64          `json:"input_tokens"`
	OutputTokens int64          `json:"output_tokens"`
	CostUSD      float64        `json:"cost_usd"`
	Outage       *policy.Outage `json:"outage,omitempty"`
}

// BranchPrefix and a task's id make the name of its branch.
const BranchPrefix = "dogged/"

// ShortCommit abbreviates a commit's id for people.
func ShortCommit(commit string) string { return commit[:min(len(commit), 10)] }

// CheckResult is how one shell command ended: a check, a setup or an approved command.
type CheckResult struct {
	Command string `json:"command"`
	// Ending is "" for success, or else such as "exit code 1".
	Ending string `json:"ending,omitempty"`
	// Output is the end of what it printed.
	Output string `json:"output,omitempty"`
}
