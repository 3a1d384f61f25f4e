package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// Detail is all that is known of one task: what `dogged show --json` prints.
type Detail struct {
	ledger.Task
	Goal string `json:"goal"`
	Explanation
	ledger.Definition
	ledger.Report
	PendingApproval *task.Approval     `json:"pendingApproval"`
	Attempts        []task.Attempt     `json:"attempts"`
	Events          []task.Event       `json:"events"`
	Runs            []task.Run         `json:"runs"`
	Repairs         []task.Reservation `json:"repair_attempts"`
}

// ReadDetail reads a task's Detail from the ledger.
func ReadDetail(l *ledger.Ledger, id string) (Detail, error) {
	t, err := l.Task(id)
	if err != nil {
		return Detail{}, err
	}
	d := Detail{Task: t, Explanation: Explain(t)}
	var errs [6]error
	d.Definition, errs[0] = l.Definition(t.ID)
	d.Report, errs[1] = l.Report(t.ID)
	d.Attempts, errs[2] = l.Attempts(t.ID)
	d.Events, errs[3] = l.Events(t.ID, 0)
	d.Runs, errs[4] = l.Runs(t.ID)
	d.Repairs, errs[5] = l.Reservations(t.ID)
	d.Goal = d.Spec.Goal
	if t.Phase == policy.Parked {
		if approval, err := l.PendingApproval(t.ID); err == nil {
			d.PendingApproval = &approval
		}
	}
	return d, errors.Join(errs[:]...)
}

// EventsOf returns the task's events of one type.
func (d Detail) EventsOf(eventType task.EventType) []task.Event {
	return slices.DeleteFunc(slices.Clone(d.Events), func(e task.Event) bool { return e.Type != eventType })
}

// LastReview returns the latest review, or nil.
func (d Detail) LastReview() *task.Event {
	reviews := d.EventsOf(task.EventReview)
	if len(reviews) == 0 {
		return nil
	}
	return &reviews[len(reviews)-1]
}

// Denied returns each command that the executor was not allowed to run.
func (d Detail) Denied() []string {
	var denied []string
	for _, attempt := range d.Attempts {
		denied = append(denied, attempt.Denied...)
	}
	slices.Sort(denied)
	return slices.Compact(denied)
}

// Explanation says why a task is in its state, and what a person can do about it.
type Explanation struct {
	Why  string   `json:"why"`
	Next []string `json:"next"`
}

// Explain explains a task's state.
func Explain(t ledger.Task) Explanation {
	say := func(why string, verbs ...string) Explanation {
		next := make([]string, len(verbs))
		for i, verb := range verbs {
			next[i] = fmt.Sprintf("dogged "+verb, t.ID)
		}
		return Explanation{Why: why, Next: next}
	}
	const retryWithNote, modify = `retry %s --note "..."`, `modify %s --note "..."`
	switch t.State {
	case policy.Queued:
		if t.Reason == "" {
			return say("It waits for a free slot.", "wait %s", "cancel %s")
		}
		return say("It cannot go on yet: "+t.Reason+".", "wait %s", "cancel %s")
	case policy.Running:
		return say(fmt.Sprintf("It is at work on %s, with %d of %d iterations used.", t.ApproachID, t.Iterations, t.Budget), "logs %s -f", "cancel %s")
	case policy.WaitingRateLimit, policy.RetryPlanned:
		return say("It will go on by itself: "+t.Reason+".", "wait %s", "cancel %s")
	case policy.DeferredDiminishing:
		return say("The critic is deciding whether to go on: "+t.Reason+".", "wait %s", "cancel %s")
	case policy.BlockedApproval, policy.DeferredBrowserWrite:
		return say("It needs your answer: "+t.Reason, "approve %s", modify, "reject %s")
	case policy.BlockedIndependence:
		return say("It needs a critic of another model family than its writers. Configure one, or waive that.", "approve %s", "reject %s")
	case policy.Complete:
		if t.MergedAs != "" {
			return say("It is done, and merged as " + task.ShortCommit(t.MergedAs) + ".")
		}
		if t.Lane.Routine() {
			return say("It is done: " + strings.TrimSuffix(t.Reason, ".") + ".")
		}
		return say("It is done: "+t.Reason+".", "diff %s", "merge %s")
	case policy.DeferredExhausted:
		return say(exhausted(t), "diff %s", retryWithNote)
	case policy.Deferred:
		if rest, isHeld := strings.CutPrefix(t.Reason, "it comes after "); isHeld {
			awaited, _, _ := strings.Cut(rest, ",")
			return Explanation{
				Why:  "It was set aside: " + t.Reason + ". It reopens by itself when that task completes.",
				Next: []string{"dogged show " + awaited, "dogged retry " + awaited},
			}
		}
		return say("It was set aside: "+t.Reason+".", retryWithNote)
	case policy.RejectedDiminishing:
		return say("It had stopped gaining, and the critic gave up: "+t.Reason, "diff %s", retryWithNote)
	case policy.Failed:
		return say("It could not go on, and its work is kept: "+t.Reason, "logs %s", "retry %s")
	default:
		return say("It was stopped, and its work is kept: "+t.Reason+".", "retry %s")
	}
}

func exhausted(t ledger.Task) string {
	switch t.Reason {
	case policy.CostExhausted:
		return fmt.Sprintf("It has cost $%.2f, which reaches its max_cost_usd.", t.CostUSD)
	case policy.ReviewExhausted:
		return "Its repair rounds ran out with blocking findings still open."
	default:
		return fmt.Sprintf("It did not get there in %d iterations.", t.Iterations)
	}
}
