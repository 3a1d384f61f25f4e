package policy

import "time"

// Trigger is the kind of trouble that makes an agent unavailable.
type Trigger string

// The triggers. Quotas and overloads count as rate limits.
const (
	ConnectionError Trigger = "connection_error"
	RateLimit       Trigger = "rate_limit"
	AuthError       Trigger = "auth_error"
)

// Options lists the triggers.
func (Trigger) Options() []Trigger { return []Trigger{ConnectionError, RateLimit, AuthError} }

// Response is what a task does when its agent is unavailable.
type Response string

// The responses.
const (
	Fallback Response = "fallback"
	Wait     Response = "wait"
	Stop     Response = "stop"
)

// Options lists the responses.
func (Response) Options() []Response { return []Response{Fallback, Wait, Stop} }

// UnmarshalText accepts a response in any letter case.
func (r *Response) UnmarshalText(text []byte) (err error) {
	*r, err = Choose("response", string(text), r.Options()...)
	return err
}

// Failover is the failover table of one task. Its zero value holds the defaults.
type Failover struct {
	OnRateLimit       Response
	OnConnectionError Response
}

// Switches reports whether this trouble moves the run to a fallback, if there is one.
func (f Failover) Switches(t Trigger) bool {
	return t != RateLimit || (f.OnRateLimit != Wait && f.OnRateLimit != Stop)
}

// Waits reports whether this trouble is worth waiting out when no other agent can run.
func (f Failover) Waits(t Trigger) bool {
	if t == RateLimit {
		return f.OnRateLimit != Stop
	}
	return f.OnConnectionError == Wait
}

// Health is what is known of an agent's availability. The zero value is a sound agent.
type Health struct {
	Trigger Trigger `json:"trigger,omitempty"`
	Cause   string  `json:"cause,omitempty"`
	// Since is when the present outage was first seen, and Seen when it was last.
	Since time.Time `json:"since,omitzero"`
	Seen  time.Time `json:"seen,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// Strikes counts the cool-downs in a row.
	Strikes int `json:"strikes,omitempty"`
}

// Down reports whether the agent is to be passed over.
func (h Health) Down(now time.Time) bool { return now.Before(h.Until) }

// CoolDown is the growing time for which an agent is passed over when it states no reset.
type CoolDown struct {
	First time.Duration
	Most  time.Duration
}

// Outage is one run's finding that its agent is unavailable.
type Outage struct {
	Trigger Trigger `json:"trigger"`
	// Cause is one short line.
	Cause string `json:"cause"`
	// ResetAt is zero if the agent stated none.
	ResetAt time.Time `json:"reset_at,omitzero"`
}

// After returns the agent's health after an outage in a run from started to ended.
func (h Health) After(o Outage, started, ended time.Time, coolDown CoolDown) Health {
	if h.Strikes == 0 {
		h.Since = ended
	}
	// Runs that were under way together met one outage, not several.
	if h.Strikes == 0 || started.After(h.Seen) {
		h.Strikes++
	}
	h.Trigger, h.Cause, h.Seen = o.Trigger, o.Cause, ended
	h.Until = o.ResetAt
	if !h.Until.After(ended) {
		h.Until = ended.Add(min(coolDown.First<<min(h.Strikes-1, 16), coolDown.Most))
	}
	return h
}
