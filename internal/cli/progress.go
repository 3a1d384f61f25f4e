package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"dogged/internal/ledger"
	"dogged/internal/task"
)

// longRun is how long an agent works before `run` says so. A quicker one shows in its result.
const longRun = 2 * time.Second

// introduce says what would otherwise come as a surprise. It returns how many events each task has
// had, which a resumed run does not tell again.
func (r *foreground) introduce() (past map[string]int, err error) {
	r.nameKnown(r.project, r.batch)
	if slices.ContainsFunc(r.batch.New, func(t ledger.NewTask) bool { return len(t.Spec.Checks) == 0 }) {
		r.err.note("With no --check, only the agents' word decides when the work is done.")
	}
	past = map[string]int{}
	for _, id := range r.batch.IDs {
		events, err := r.project.Ledger.Events(id, 0)
		if err != nil {
			return nil, err
		}
		past[id] = len(events)
	}
	paused, err := r.project.Ledger.Paused()
	if paused {
		r.err.line("%s", r.err.warn("Agent work is paused until `dogged resume`."))
	}
	return past, err
}

func (a *app) tell(event task.Event, withID bool) {
	prefix, message := event.TS.Local().Format(time.TimeOnly), plain(event.Message)
	if withID {
		prefix += " " + event.TaskID
	}
	switch event.Type {
	case task.EventAdded:
		message = plain("added task " + event.TaskID)
	case task.EventAgentSwitch, task.EventApprovalRequested, task.EventAntiPatternWarning, task.EventDiminishing:
		message = a.err.warn(event.Message)
	}
	a.err.line("%s %s", a.err.dim(prefix), message)
}

// tellLongRuns says who is at work, since an iteration has no event until it ends, minutes later.
func (r *foreground) tellLongRuns(ctx context.Context) error {
	told := map[string]string{}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(longRun):
		}
		runs, err := r.project.Ledger.OpenRuns()
		if err != nil {
			return err
		}
		for _, run := range runs {
			if r.follows[run.TaskID] == nil || told[run.TaskID] == run.Key || time.Since(run.Started) < longRun {
				continue
			}
			message := fmt.Sprintf("the %s, %s, is at work", run.Role, run.Agent)
			if told[run.TaskID] == "" {
				message += ": watch with `dogged logs " + run.TaskID + " -f`"
			}
			told[run.TaskID] = run.Key
			r.tell(task.Event{TS: run.Started, TaskID: run.TaskID, Message: message}, len(r.batch.IDs) > 1)
		}
	}
}
