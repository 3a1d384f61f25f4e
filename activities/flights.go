package activities

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"dogged/internal/proc"
)

// HeartbeatInterval is how often an activity shows that it is alive, and hears of a cancellation.
const HeartbeatInterval = time.Second

// SignalAdmitted tells a task's workflow that its call, named by its key, has passed the gate.
const SignalAdmitted = "admitted"

// announceAfter spares a short call the signal: its result will say as much.
const announceAfter = 250 * time.Millisecond

var errTaskEnded = errors.New("the task has ended")

// Flights are the Agents activities under way in this process, at most one for each task. They
// decide what becomes of a running agent when its activity is cut off: it is ended if the task or
// the host was stopped, and otherwise left for the next try to take up.
type Flights struct {
	// life ends when the host stops. Its cause is proc.ErrDetach if another host takes over.
	life   context.Context
	client client.Client

	mu     sync.Mutex
	byTask map[string]*flight
}

// NewFlights returns the Flights of a host that runs until life ends.
func NewFlights(life context.Context, c client.Client) *Flights {
	return &Flights{life: life, client: c, byTask: map[string]*flight{}}
}

type flight struct {
	*Flights
	taskID string
	ctx    context.Context
	cut    context.CancelCauseFunc
	landed chan struct{}
}

// takeOff returns the context for an activity's work, once any earlier try has let go of the task.
func (f *Flights) takeOff(activityCtx context.Context, taskID string) (context.Context, *flight) {
	ctx, cut := context.WithCancelCause(context.WithoutCancel(activityCtx))
	this := &flight{Flights: f, taskID: taskID, ctx: ctx, cut: cut, landed: make(chan struct{})}
	if f.life.Err() != nil {
		cut(context.Cause(f.life))
	}
	go this.watch(activityCtx)

	f.mu.Lock()
	earlier := f.byTask[taskID]
	f.byTask[taskID] = this
	f.mu.Unlock()
	earlier.end(proc.ErrDetach)
	return ctx, this
}

// Abort ends a task's activity in this process, with whatever it runs, and waits for that.
func (f *Flights) Abort(taskID string) {
	f.mu.Lock()
	current := f.byTask[taskID]
	f.mu.Unlock()
	current.end(errTaskEnded)
}

func (f *flight) end(cause error) {
	if f != nil {
		f.cut(cause)
		<-f.landed
	}
}

func (f *flight) land() {
	f.cut(nil)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byTask[f.taskID] == f {
		delete(f.byTask, f.taskID)
	}
	close(f.landed)
}

func (f *flight) watch(activityCtx context.Context) {
	ticker := time.NewTicker(HeartbeatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			activity.RecordHeartbeat(activityCtx)
		case <-f.ctx.Done():
			return
		case <-f.life.Done():
			f.cut(context.Cause(f.life))
		case <-activityCtx.Done():
			f.cut(f.judge(activityCtx))
		}
	}
}

// judge tells a task that was stopped from a heartbeat that merely came late or not at all.
func (f *flight) judge(activityCtx context.Context) error {
	if temporal.IsCanceledError(context.Cause(activityCtx)) {
		return errTaskEnded
	}
	ctx, cancel := context.WithTimeout(f.ctx, 2*time.Second)
	defer cancel()
	execution := activity.GetInfo(activityCtx).WorkflowExecution
	described, err := f.client.DescribeWorkflowExecution(ctx, execution.ID, execution.RunID)
	var notFound *serviceerror.NotFound
	if errors.As(err, &notFound) || (err == nil && described.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING) {
		return errTaskEnded
	}
	return proc.ErrDetach
}

// announce lets the workflow show that the task runs, which Temporal does not tell it.
func (f *flight) announce(key string) {
	go func() {
		select {
		case <-f.ctx.Done():
		case <-time.After(announceAfter):
			_ = f.client.SignalWorkflow(f.ctx, f.taskID, "", SignalAdmitted, key) // only what is shown depends on it
		}
	}()
}
