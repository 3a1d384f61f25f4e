package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// Status is the answer to the query "status".
type Status struct {
	ID              string         `json:"id"`
	Goal            string         `json:"goal"`
	State           policy.State   `json:"state"`
	Phase           policy.Phase   `json:"phase"`
	Reason          string         `json:"reason"`
	Profile         policy.Profile `json:"profile"`
	Iterations      int            `json:"iterations"`
	MaxIterations   int            `json:"max_iterations"`
	ApproachID      string         `json:"approach_id"`
	PendingApproval *task.Approval `json:"pendingApproval"`
}

func (t *taskRun) status() (Status, error) {
	return Status{
		ID: t.id, Goal: t.spec.Title(), State: t.State, Phase: t.State.Phase(), Reason: t.Reason, Profile: t.Course.Profile,
		Iterations: t.Course.Iterations, MaxIterations: t.Course.Budget(), ApproachID: t.Course.Approach.ID(), PendingApproval: t.Pending,
	}, nil
}

// message is something that a person may send, as a signal or as an Update. It decodes the raw
// payload itself, since Temporal would drop a malformed signal without a trace. If the payload is
// sound, it returns the change to make.
type message func(payload []byte) (apply func(), err error)

func (t *taskRun) approvalMessage(payload []byte) (func(), error) {
	answer, err := t.checkAnswer(payload)
	return func() { t.answer(answer) }, err
}

func (t *taskRun) persistenceMessage(payload []byte) (func(), error) {
	override, err := task.DecodeOverride(payload)
	if err == nil && t.State.Phase() == policy.Ended {
		err = errors.New("the task has ended")
	}
	return func() { t.override(override) }, err
}

func (t *taskRun) override(o task.Override) {
	by := cmp.Or(o.By, "signal")
	t.Course.Profile = o.Profile
	t.event(task.Event{Type: task.EventPersistence, Profile: o.Profile, RequestedBy: by, Message: fmt.Sprintf("persistence set to %s by %s", o.Profile, by)})
}

// handleRequests sets up the query and the Updates, which may come before the task is ready.
func (t *taskRun) handleRequests(ctx workflow.Context) error {
	return errors.Join(
		workflow.SetQueryHandler(ctx, QueryStatus, t.status),
		t.handleUpdate(ctx, SignalApproval, t.approvalMessage),
		t.handleUpdate(ctx, SignalPersistence, t.persistenceMessage),
	)
}

func (t *taskRun) handleUpdate(ctx workflow.Context, name string, read message) error {
	return workflow.SetUpdateHandlerWithOptions(ctx, name, func(ctx workflow.Context, raw converter.RawValue) (Status, error) {
		ctx, _ = workflow.NewDisconnectedContext(withBookkeeping(ctx))
		if err := workflow.Await(ctx, func() bool { return t.ready }); err != nil {
			return Status{}, err
		}
		// Unlike a signal, an Update is stored only when its workflow task ends, as the timer makes it do.
		// Recorded any sooner, a crash would leave the ledger with an answer that the workflow never had.
		if err := workflow.Sleep(ctx, time.Millisecond); err != nil {
			return Status{}, err
		}
		apply, err := read(raw.Payload().GetData())
		if err != nil {
			return Status{}, err
		}
		apply()
		if err := t.record(ctx); err != nil {
			return Status{}, err
		}
		return t.status()
	}, workflow.UpdateHandlerOptions{Validator: func(raw converter.RawValue) (err error) {
		if t.ready {
			_, err = read(raw.Payload().GetData())
		}
		return err
	}})
}

// inbox is the task's signal channels.
type inbox []workflow.ReceiveChannel

func (in inbox) empty() bool {
	return !slices.ContainsFunc(in, func(c workflow.ReceiveChannel) bool { return c.Len() > 0 })
}

func (t *taskRun) handleSignals() {
	t.onMessage(SignalApproval, t.approvalMessage)
	t.onMessage(SignalPersistence, t.persistenceMessage)
	t.onSignal(SignalWake, func([]byte) { t.woken = true })
	t.onSignal(activities.SignalAdmitted, func(key []byte) {
		if string(key) == fmt.Sprintf("%q", t.inFlight) && (t.State == policy.Queued || t.State == policy.WaitingRateLimit) {
			t.setState(policy.Running, "")
			t.unsaved = true
		}
	})
	// What a handler changes is recorded here, since the main loop may be waiting for hours.
	workflow.Go(t.books, func(ctx workflow.Context) {
		for workflow.Await(ctx, func() bool { return t.unsaved }) == nil {
			_ = t.record(ctx) // it is tried until it works
		}
	})
}

func (t *taskRun) onMessage(name string, read message) {
	t.onSignal(name, func(payload []byte) {
		t.unsaved = true
		apply, err := read(payload)
		if err != nil {
			t.event(task.Event{Type: task.EventSignalIgnored, Cause: task.Clip(err.Error(), 400), Message: task.Clip("ignored a signal "+name+": "+err.Error(), 400)})
			return
		}
		apply()
	})
}

func (t *taskRun) onSignal(name string, handle func(payload []byte)) {
	signals := workflow.GetSignalChannel(t.books, name)
	t.inbox = append(t.inbox, signals)
	workflow.Go(t.books, func(ctx workflow.Context) {
		for {
			var raw converter.RawValue
			signals.Receive(ctx, &raw)
			handle(raw.Payload().GetData())
		}
	})
}

// settle returns when all that was sent to this run is handled and recorded.
func (t *taskRun) settle() error {
	if err := t.record(t.books); err != nil {
		return err
	}
	return workflow.Await(t.books, func() bool {
		return t.inbox.empty() && !t.unsaved && !t.recording.IsLocked() && workflow.AllHandlersFinished(t.books)
	})
}
