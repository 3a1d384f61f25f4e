package policy

import (
	"fmt"
	"slices"
	"time"
)

// Candidate is an agent that may fill a role, with its limits and its present load.
type Candidate struct {
	Name   string
	Family string
	Health Health
	// A limit of 0 is no limit.
	MaxConcurrency int
	Running        int
	DailyCapUSD    float64
	SpentUSD       float64
}

// Application asks leave for one agent run.
type Application struct {
	// Candidates are the role's agent and then its fallback.
	Candidates []Candidate
	// Failed names the agents that this same run has already found unavailable.
	Failed   []string
	Failover Failover
	// Started says that the task has called an agent before.
	Started bool
	Paused  bool
	// LockHolder is another task that holds this task's lock.
	LockHolder string
	// DailyCapUSD limits the whole workspace; 0 is no limit.
	DailyCapUSD float64
	SpentUSD    float64
	Now         time.Time
}

// Refusal says why a run may not start yet. As an error, it unwinds a step that is to be taken again.
type Refusal struct {
	// State is what the task shows meanwhile.
	State  State  `json:"state"`
	Reason string `json:"reason"`
	// Until is when to apply again; zero if that depends on something other than time.
	Until time.Time `json:"until,omitzero"`
}

func (r *Refusal) Error() string { return r.Reason }

// Admission is the answer to an Application: an agent, a refusal, or neither if the task fails.
type Admission struct {
	Agent string
	// PassedOver is the unavailable agent that Agent stands in for.
	PassedOver *Candidate
	// FallbackReady says that another agent could take over from Agent at once.
	FallbackReady bool
	Refusal       *Refusal
}

// Admit is the one admission check: pause, locks, caps, cool-downs, concurrency and failover.
func Admit(a Application) Admission {
	switch {
	case a.Paused:
		return refuse(Queued, "agent work is paused", time.Time{})
	case a.LockHolder != "":
		return refuse(Queued, "task "+a.LockHolder+" holds its lock", time.Time{})
	case a.DailyCapUSD > 0 && a.SpentUSD >= a.DailyCapUSD:
		return refuse(WaitingRateLimit, fmt.Sprintf("today's $%.2f is spent", a.DailyCapUSD), NextDay(a.Now))
	}
	for i, c := range a.Candidates {
		if !a.unavailable(c) {
			return a.admit(i)
		}
		if !a.Failover.Switches(c.Health.Trigger) {
			return a.allDown(a.Candidates[:i+1])
		}
	}
	return a.allDown(a.Candidates)
}

func (a Application) unavailable(c Candidate) bool {
	return c.Health.Down(a.Now) || slices.Contains(a.Failed, c.Name)
}

func (a Application) admit(i int) Admission {
	c := a.Candidates[i]
	switch {
	case c.spent():
		return refuse(WaitingRateLimit, fmt.Sprintf("%s has spent today's $%.2f", c.Name, c.DailyCapUSD), NextDay(a.Now))
	case c.MaxConcurrency > 0 && c.Running >= c.MaxConcurrency:
		return refuse(Queued, c.Name+" is busy with other tasks", time.Time{})
	}
	admission := a.Resume(c.Name)
	if i > 0 {
		admission.PassedOver = &a.Candidates[0]
	}
	return admission
}

// Resume admits an agent whatever the limits, because its run is under way already.
func (a Application) Resume(agent string) Admission {
	later := a.Candidates[slices.IndexFunc(a.Candidates, func(c Candidate) bool { return c.Name == agent })+1:]
	return Admission{Agent: agent, FallbackReady: slices.ContainsFunc(later, func(next Candidate) bool {
		return !a.unavailable(next) && !next.spent()
	})}
}

func (c Candidate) spent() bool { return c.DailyCapUSD > 0 && c.SpentUSD >= c.DailyCapUSD }

func (a Application) allDown(down []Candidate) Admission {
	var soonest *Candidate
	for i, c := range down {
		worthWaiting := !a.Started || a.Failover.Waits(c.Health.Trigger)
		if worthWaiting && (soonest == nil || c.Health.Until.Before(soonest.Health.Until)) {
			soonest = &down[i]
		}
	}
	if soonest != nil {
		state := WaitingRateLimit
		if !a.Started {
			state = Queued
		}
		return refuse(state, soonest.Name+" is unavailable: "+soonest.Health.Cause, soonest.Health.Until)
	}
	// A task fails on what it sees for itself, never on another task's word.
	for i, c := range down {
		if !slices.Contains(a.Failed, c.Name) {
			return a.admit(i)
		}
	}
	return Admission{}
}

func refuse(state State, reason string, until time.Time) Admission {
	return Admission{Refusal: &Refusal{State: state, Reason: reason, Until: until}}
}

// Day returns the start of the UTC day, by which all daily caps count.
func Day(now time.Time) time.Time { return now.UTC().Truncate(24 * time.Hour) }

// NextDay returns when the daily caps reset.
func NextDay(now time.Time) time.Time { return Day(now).Add(24 * time.Hour) }

// Critics puts the independent candidates first and, if independence is required, drops the rest.
func Critics(candidates []Candidate, writers []string, required bool) []Candidate {
	var independent, others []Candidate
	for _, c := range candidates {
		if Independent(c.Family, writers) {
			independent = append(independent, c)
		} else if !required {
			others = append(others, c)
		}
	}
	return append(independent, others...)
}
