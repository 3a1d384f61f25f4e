package workflows

import (
	"cmp"
	"errors"
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// errHistoryFull unwinds a task to where it can continue as a new run.
var errHistoryFull = errors.New("the workflow's history is full")

// taskRun is one run of a Task workflow.
type taskRun struct {
	Progress
	id, runID  string
	spec       task.Spec
	job        task.Job
	foreground bool
	now        func() time.Time

	// books is the context of all bookkeeping, which goes on when the task is cancelled.
	books      workflow.Context
	recording  workflow.Mutex
	unrecorded ledger.Rows
	recorded   []byte
	// unsaved says that a signal has changed the task since it was recorded.
	unsaved    bool
	searchable bool
	shared     bool
	indexed    string

	ready bool
	// inFlight is the key of the call under way, and woken says that a wake has come since it began.
	inFlight string
	woken    bool
	tookLong bool
	// released says that the sweep that started the task has been told to move on.
	released bool
	inbox    inbox
}

// open sets a run up. If the same task has run under this id before, it returns that outcome.
func open(ctx workflow.Context, input converter.RawValue, launch *Launch) (*taskRun, *task.Outcome, error) {
	execution := workflow.GetInfo(ctx).WorkflowExecution
	books, _ := workflow.NewDisconnectedContext(ctx)
	t := &taskRun{
		Progress: Progress{State: policy.Queued},
		id:       execution.ID, runID: execution.RunID, now: func() time.Time { return workflow.Now(books).UTC() },
		books: withBookkeeping(books), recording: workflow.NewMutex(ctx),
	}
	if err := t.handleRequests(ctx); err != nil {
		return nil, nil, err
	}
	registration := activities.Registration{TaskID: t.id, RunID: t.runID}
	if launch == nil {
		launch = &Launch{}
		registration.Input = append([]byte{}, input.Payload().GetData()...)
	}
	registration.Follows = launch.Follows
	var registered activities.Registered
	if err := workflow.ExecuteLocalActivity(t.books, records.Register, registration).Get(t.books, &registered); err != nil {
		t.State, t.Reason = policy.Failed, err.Error() // for the query
		return nil, nil, err
	}
	if registered.Earlier != nil {
		t.State, t.Reason = registered.Earlier.State, registered.Earlier.Reason
		return nil, registered.Earlier, nil
	}

	t.spec, t.foreground, t.searchable = registered.Spec, launch.Foreground, registered.Searchable
	t.job, t.shared = registered.Job, registered.Shared
	if launch.Progress != nil {
		t.Progress = *launch.Progress
	}
	if t.Course.Approach.Number == 0 {
		t.begin(registered)
	}
	if launch.Retry != nil {
		t.Course.Rules = registered.Rules
		t.reopen(*launch.Retry)
	}
	t.ready = true
	t.handleSignals()
	return t, nil, nil
}

func (t *taskRun) begin(registered activities.Registered) {
	t.Base, t.Executor = registered.BaseCommit, registered.Executor
	t.Course = policy.Course{Rules: registered.Rules, Profile: registered.Profile}
	if t.spec.Metric != "" {
		t.Course.Metric = &policy.Metric{Direction: t.spec.MetricDirection, MinDelta: t.spec.MetricMinDelta}
	}
	if registered.ChosenBy != "" {
		t.override(task.Override{Profile: registered.Profile, By: registered.ChosenBy})
	}
	t.Move = t.Course.Begin(t.spec.Goal, t.spec.Checks, policy.Plan{})
}

// reopen makes an ended task go on from the step at which it stopped.
func (t *taskRun) reopen(retry Retry) {
	t.event(task.Event{Type: task.EventRetry, By: retry.By, Note: retry.Note, Message: "reopened by " + cmp.Or(retry.By, "the tasks that it comes after")})
	t.Memory.AddNote(retry.Note)
	t.Routing = retry.Routing.Or(t.Routing)
	t.Executor = cmp.Or(retry.Routing.ExecutorBy, t.Executor)
	if t.costReached() {
		t.SpentUSD = 0
	}
	if !t.Course.HasBaseline() {
		t.After = nil // they may have been retried too
	}
	if t.Finished && t.State == policy.Complete {
		t.Base, t.Waived = retry.Base, false
		t.Reopened++
		t.Course.DropBaseline()
	}
	if onlyReportIsLeft := t.Move.Step == policy.StepEnd && !t.Finished; !onlyReportIsLeft {
		t.Move, t.Report = t.Course.Reopen(t.Move, retry.By != ""), ledger.Report{}
	}
	t.Calls++ // a new key, so that no run of the last try is taken for this one's
	t.Finished = false
	t.setState(policy.Queued, "")
}

// await records the task and waits, holding no slot, for a condition or else until a time.
func (t *taskRun) await(ctx workflow.Context, until time.Time, condition func() bool) (err error) {
	if err := t.record(t.books); err != nil {
		return err
	}
	t.releaseSweep()
	done := func() bool { return condition() || workflow.GetInfo(ctx).GetContinueAsNewSuggested() }
	if until.IsZero() {
		return workflow.Await(ctx, done)
	}
	_, err = workflow.AwaitWithOptions(ctx, workflow.AwaitOptions{
		Timeout: max(until.Sub(t.now()), time.Millisecond), TimerOptions: workflow.TimerOptions{Summary: string(t.State)},
	}, done)
	return err
}

func (t *taskRun) continueAsNew(ctx workflow.Context, input converter.RawValue) error {
	if err := t.settle(); err != nil {
		return err
	}
	if ctx.Err() != nil { // a cancellation would not be carried over
		_, err := t.conclude(ctx.Err())
		return err
	}
	return workflow.NewContinueAsNewError(ctx, TaskType, input, &Launch{Foreground: t.foreground, Follows: t.runID, Progress: &t.Progress})
}

// conclude ends the task: as its last move says, or for the error that stopped it short of that.
func (t *taskRun) conclude(err error) (task.Outcome, error) {
	halt, halted := errors.AsType[*activities.Halt](err)
	switch {
	case err == nil:
		t.end(t.Move.State, t.Move.Reason)
	case halted:
		t.end(halt.State, halt.Reason)
	case temporal.IsCanceledError(err):
		t.end(policy.Cancelled, "cancelled on request")
	default:
		t.end(policy.Failed, task.Clip(err.Error(), 2_000))
	}
	if err := t.settle(); err != nil {
		return task.Outcome{}, err
	}
	return result(t.outcome(t.State, t.Reason))
}

func (t *taskRun) end(state policy.State, reason string) {
	t.abandonRepair(reason)
	if a := t.Answered; a != nil && a.Answer.Decision == policy.Approve && (a.Approval.Command != "" || len(a.Approval.Browser) > 0) {
		t.Memory.AddNotice("The owner approved your request (" + task.FirstLine(a.Approval.Reason, 300) + "), and the task was stopped " +
			"as Dogged performed it. It may have happened: find out before you ask again, and say so if you do.")
	}
	// An approval is for the task as it stood. After a retry, the executor asks again.
	t.Pending, t.Answered = nil, nil
	t.setState(state, reason)
}

func (t *taskRun) outcome(state policy.State, reason string) task.Outcome {
	if t.job.Lane.Routine() {
		return task.Outcome{State: state, Reason: reason}
	}
	return task.Outcome{State: state, Reason: reason, Branch: task.BranchPrefix + t.id, Commit: t.Head.Commit}
}

func result(outcome task.Outcome) (task.Outcome, error) {
	switch outcome.State {
	case policy.Complete:
		return outcome, nil
	case policy.Cancelled:
		return task.Outcome{}, temporal.NewCanceledError(outcome)
	default:
		message := string(outcome.State) + ": " + outcome.Reason
		return task.Outcome{}, temporal.NewNonRetryableApplicationError(message, string(outcome.State), nil, outcome)
	}
}
