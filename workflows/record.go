package workflows

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// records names the activities of its type. The worker registers the real ones.
var records *activities.Records

// withBookkeeping sets up the local activities that keep the ledger. They are tried for as long as
// it takes: nothing may go on unrecorded, and a full disk gets room again.
func withBookkeeping(ctx workflow.Context) workflow.Context {
	return workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		ScheduleToCloseTimeout: forever,
		StartToCloseTimeout:    time.Minute,
		RetryPolicy:            retryPolicy,
	})
}

func (t *taskRun) event(e task.Event) {
	if e.Key == "" {
		t.Events++
		e.Key = fmt.Sprint(t.Events)
	}
	e.TS, e.TaskID = t.now(), t.id
	t.unrecorded.Events = append(t.unrecorded.Events, e)
}

func (t *taskRun) setState(state policy.State, reason string) {
	// Queued and running alternate too often to be news, and a parked task has its approval's event.
	isNews := state != policy.Running && state.Phase() != policy.Parked && (state != policy.Queued || reason != "")
	if isNews && (state != t.State || reason != t.Reason) {
		t.event(task.Event{Type: task.EventState, State: state, Message: string(state) + ": " + reason})
	}
	t.State, t.Reason = state, reason
}

// record writes the task to the ledger, if anything has changed. ctx is t.books, or its like for
// another coroutine.
func (t *taskRun) record(ctx workflow.Context) error {
	if err := t.recording.Lock(ctx); err != nil {
		return err
	}
	defer t.recording.Unlock()
	t.unsaved = false
	record, err := t.takeRecord()
	if err != nil || (bytes.Equal(record.Progress, t.recorded) && record.Empty()) {
		return err
	}
	t.recorded = record.Progress
	if err := t.show(); err != nil {
		return err
	}
	return workflow.ExecuteLocalActivity(ctx, records.Record, record).Get(ctx, nil)
}

func (t *taskRun) takeRecord() (ledger.Record, error) {
	progress, err := json.Marshal(&t.Progress) //workflowcheck:ignore it sorts the keys of maps
	record := ledger.Record{
		TaskID: t.id, RunID: t.runID, Now: t.now(), State: t.State, Reason: t.Reason, Profile: t.Course.Profile,
		Iterations: t.Course.Iterations, Budget: t.Course.Budget(), ApproachID: t.Course.Approach.ID(), Commit: t.Head.Commit,
		HeldStamp: t.heldStamp(), Pending: t.Pending, Report: t.Report, Progress: progress, Rows: t.unrecorded,
	}
	t.unrecorded = ledger.Rows{}
	return record, err
}

// show keeps what the Temporal UI says of the task up to date.
func (t *taskRun) show() error {
	workflow.SetCurrentDetails(t.books, fmt.Sprintf("**%s** %s\n\n%d of %d iterations, on %s\n\n%s", t.State, task.MarkdownLine(t.Reason),
		t.Course.Iterations, t.Course.Budget(), t.Course.Approach.ID(), task.Markdown(task.Clip(t.spec.Goal, 1_000))))
	index := string(t.State) + " " + string(t.Course.Profile)
	if !t.searchable || index == t.indexed {
		return nil
	}
	t.indexed = index
	attributes := []temporal.SearchAttributeUpdate{AttributeState.ValueSet(string(t.State)), AttributeProfile.ValueSet(string(t.Course.Profile))}
	if t.spec.Class != "" {
		attributes = append(attributes, AttributeClass.ValueSet(string(t.spec.Class)))
	}
	return workflow.UpsertTypedSearchAttributes(t.books, attributes...)
}

// Terminated returns the last record of a task whose workflow was ended from outside, and so could
// not write one. saved is its Progress from the ledger, if it has any.
func Terminated(stored ledger.Task, saved json.RawMessage, reason string, now time.Time) (ledger.Record, error) {
	t := &taskRun{id: stored.ID, runID: stored.RunID, now: func() time.Time { return now }}
	if saved != nil {
		if err := json.Unmarshal(saved, &t.Progress); err != nil {
			return ledger.Record{}, fmt.Errorf("read the progress of task %s: %w", stored.ID, err)
		}
	}
	t.end(policy.Cancelled, reason)
	record, err := t.takeRecord()
	record.Profile, record.Budget, record.ApproachID = stored.Profile, max(record.Budget, stored.Budget), stored.ApproachID
	return record, err
}
