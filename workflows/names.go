package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
)

// The names by which Temporal's tools know Dogged.
const (
	// TaskQueue carries the workflows and, as its activities, the agent runs and nothing else.
	TaskQueue = "dogged"
	// HomeQueue carries the lanes' activities, which need the ledger.
	HomeQueue      = "dogged-home"
	TaskType       = "Task"
	DispatcherType = "FallbackDispatcher"

	// QueryStatus returns a Status.
	QueryStatus = "status"
	// SignalApproval takes a task.Answer, as a signal or an Update.
	SignalApproval = "approval"
	// SignalPersistence takes a task.Override, as a signal or an Update.
	SignalPersistence = "persistence"
	// SignalWake tells a task that what it waits for may have come.
	SignalWake = "wake"
)

// The search attributes by which tasks can be filtered.
var (
	AttributeState   = temporal.NewSearchAttributeKeyKeyword("DoggedState")
	AttributeClass   = temporal.NewSearchAttributeKeyKeyword("DoggedClass")
	AttributeProfile = temporal.NewSearchAttributeKeyKeyword("DoggedProfile")
)

// Keywords lists the search attributes that a namespace needs.
func Keywords() []string {
	return []string{AttributeState.GetName(), AttributeClass.GetName(), AttributeProfile.GetName()}
}

// CrashTimeout is how long work that a dead worker held waits before it is given out again.
const CrashTimeout = 5 * time.Second
