package activities

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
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
const announceAfter = 750 * time.Millisecond

var (
	errTaskEnded = errors.New("the task has ended")
	errReplaced  = errors.New("another machine has taken the call over")
)

// Flights are the Agents activities under way in this process, at most one for each task. They
// decide what becomes of a running agent when its activity is cut off: it is ended if the task or
// the host was stopped, and otherwise left for the next try to take up.
type Flights struct {
	// life ends when the host stops. Its cause is proc.ErrDetach if another host takes over.
	life   context.Context
	client client.Client
	// identity is this process's to Temporal.
	identity string

	mu     sync.Mutex
	byTask map[string]*flight
	// faults counts the tries that ended in Dogged's own trouble. Temporal's count will not do: it
	// includes each restart, and each try on a full disk.
	faults map[activityKey]int
	// complained is when trouble was last logged.
	complained time.Time
}

type activityKey struct{ runID, activityID string }

// NewFlights returns the Flights of a host that runs until life ends.
func NewFlights(life context.Context, c client.Client, identity string) *Flights {
	return &Flights{life: life, client: c, identity: identity, byTask: map[string]*flight{}, faults: map[activityKey]int{}}
}

type flight struct {
	*Flights
	taskID string
	info   activity.Info
	ctx    context.Context
	cut    context.CancelCauseFunc
	landed chan struct{}
}

// takeOff returns the context for an activity's work, once any earlier try has let go of the task.
func (f *Flights) takeOff(activityCtx context.Context, taskID string) (context.Context, *flight) {
	ctx, cut := context.WithCancelCause(context.WithoutCancel(activityCtx))
	this := &flight{Flights: f, taskID: taskID, info: activity.GetInfo(activityCtx), ctx: ctx, cut: cut, landed: make(chan struct{})}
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
	cutOff := activityCtx.Done()
	for {
		select {
		case <-f.ctx.Done():
			return
		case <-f.life.Done():
			f.cut(context.Cause(f.life))
			return
		case <-cutOff:
			cutOff = nil
		case <-ticker.C:
			activity.RecordHeartbeat(activityCtx)
		}
		if temporal.IsCanceledError(context.Cause(activityCtx)) {
			f.cut(errTaskEnded)
		} else if activityCtx.Err() != nil {
			f.judge()
		}
	}
}

// judge ends the work if its task has ended or gone to another machine. A heartbeat that merely
// came late, or a Temporal that is away, is no reason to: the next try here finds the work done.
func (f *flight) judge() {
	ctx, cancel := context.WithTimeout(f.ctx, 2*time.Second)
	defer cancel()
	described, err := f.client.DescribeWorkflowExecution(ctx, f.info.WorkflowExecution.ID, f.info.WorkflowExecution.RunID)
	if _, gone := errors.AsType[*serviceerror.NotFound](err); err != nil && !gone {
		return
	}
	pending := described.GetPendingActivities()
	i := slices.IndexFunc(pending, func(p *workflowpb.PendingActivityInfo) bool { return p.GetActivityId() == f.info.ActivityID })
	switch {
	case i < 0 || described.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
		f.cut(errTaskEnded)
	case pending[i].GetState() == enums.PENDING_ACTIVITY_STATE_STARTED && pending[i].GetLastWorkerIdentity() != f.identity:
		f.cut(errReplaced)
	}
}

// stillOurs returns an error unless Temporal says, just now, that this try is the current one.
func (f *flight) stillOurs(ctx context.Context) error {
	if err := f.client.RecordActivityHeartbeat(ctx, f.info.TaskToken); err != nil {
		return fmt.Errorf("%w: %s", proc.ErrNoResult, err.Error())
	}
	return nil
}

// fault counts one more fault of this activity's, and returns how many it has had.
func (f *flight) fault() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := activityKey{f.info.WorkflowExecution.RunID, f.info.ActivityID}
	f.faults[key]++
	return f.faults[key]
}

// complain logs trouble that a task will try again after, now and then: it may last for hours.
func (f *Flights) complain(log *slog.Logger, taskID string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.complained) > time.Minute {
		f.complained = time.Now()
		log.Warn("task "+taskID+" will try again", "error", err)
	}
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
