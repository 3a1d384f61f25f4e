package policy

// State is where a task stands.
type State string

// The states, by phase: working, parked, ended.
const (
	Queued              State = "queued"
	Running             State = "running"
	WaitingRateLimit    State = "waiting-rate-limit"
	RetryPlanned        State = "retry-planned"
	DeferredDiminishing State = "deferred-diminishing"

	BlockedApproval      State = "blocked-approval"
	BlockedIndependence  State = "blocked-independence"
	DeferredBrowserWrite State = "deferred-browser-write"

	Complete            State = "complete"
	Deferred            State = "deferred"
	DeferredExhausted   State = "deferred-exhausted"
	RejectedDiminishing State = "rejected-diminishing"
	RejectedByUser      State = "rejected-by-user"
	Failed              State = "failed"
	Cancelled           State = "cancelled"
)

// Options lists the states.
func (State) Options() []State {
	return []State{
		Queued, Running, WaitingRateLimit, RetryPlanned, DeferredDiminishing,
		BlockedApproval, BlockedIndependence, DeferredBrowserWrite,
		Complete, Deferred, DeferredExhausted, RejectedDiminishing, RejectedByUser, Failed, Cancelled,
	}
}

// Phase groups states by who must act next: Dogged, a person, or nobody.
type Phase string

// The phases.
const (
	Working Phase = "working"
	Parked  Phase = "parked"
	Ended   Phase = "ended"
)

// Phase returns the state's phase.
func (s State) Phase() Phase {
	switch s {
	case Queued, Running, WaitingRateLimit, RetryPlanned, DeferredDiminishing:
		return Working
	case BlockedApproval, BlockedIndependence, DeferredBrowserWrite:
		return Parked
	default:
		return Ended
	}
}

// The reasons of the state deferred-exhausted.
const (
	PersistenceExhausted = "persistence-exhausted"
	ReviewExhausted      = "review-exhausted"
	CostExhausted        = "cost-exhausted"
)
