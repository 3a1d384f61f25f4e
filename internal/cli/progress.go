package cli

import (
	"context"
	"fmt"
	"time"

	"dogged/internal/task"
)

// longRun is how long an agent works before `run` says so. A quicker one shows in its result.
const longRun = 2 * time.Second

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
