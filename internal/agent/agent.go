// Package agent runs one agent once and says what happened: its final message,
// what it used, and whether it failed or was unavailable. What to do about an
// outage is the caller's decision.
package agent

import (
	"encoding/json"
	"time"

	"dogged/internal/policy"
)

// Request describes one run of an agent.
type Request struct {
	Config Config

	// Role, Step, TaskID, Approach and Iteration reach the agent as DOGGED_* variables.
	Role, Step, TaskID, Approach string
	Iteration                    int

	Prompt string
	// Schema is the reply's JSON Schema in strict form, for agents that can enforce one.
	Schema json.RawMessage

	ReadOnly, WebSearch bool
	// Allow lists the command prefixes that an executor may run, such as "go" or "npm test".
	Allow []string

	WorkDir string
	// RunDir holds the run's output and identifies it across restarts.
	RunDir string

	Timeout time.Duration
	// SilenceLimit ends a run that prints nothing for this long while no tool is
	// running. It does not apply to kind command, whose tools cannot be seen.
	SilenceLimit time.Duration
	// FallbackReady lists the triggers whose first early signal ends the run.
	FallbackReady []policy.Trigger

	// Env is added to Environ.
	Env []string
	// Jail is the sandbox's command line, which the agent's is appended to.
	Jail []string
}

// Usage is what a run consumed, as far as the agent reports it. InputTokens includes cached ones.
type Usage struct {
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	CostUSD      float64 `json:"cost_usd"`
}

// Result is what happened in a run. At most one of Outage and Failure is set.
type Result struct {
	// Message is the last MiB of the final message (for kind command, of stdout).
	Message string         `json:"message"`
	Outage  *policy.Outage `json:"outage,omitempty"`
	// Failure is one line that names the cause of a failure other than an outage.
	Failure    string `json:"failure,omitempty"`
	TimedOut   bool   `json:"timed_out,omitempty"`
	NotStarted bool   `json:"not_started,omitempty"`

	Usage Usage `json:"usage"`
	// Model and Family come from config or the CLI's metadata, never from prose.
	Model  string `json:"model,omitempty"`
	Family string `json:"family,omitempty"`
	// Denied lists the commands that the agent was not allowed to run.
	Denied []string `json:"denied,omitempty"`

	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`
}
