package workflows

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/prompt"
)

// agents names the activities of its type. The worker registers the real ones.
var agents *activities.Agents

// forever stands in where Temporal demands a timeout. Each run carries its own deadline, which
// unlike Temporal's does not count the time that the machine sleeps.
const forever = 10 * 365 * 24 * time.Hour

// retryPolicy has no limit, because a crash of Dogged must never fail a task. An activity bounds
// the tries that are its own fault.
var retryPolicy = &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: 2 * time.Second}

const timeLayout = "2006-01-02 15:04:05 UTC"

// sharedTimeout stands in for CrashTimeout where there are other machines. On one machine a call
// that is given out again takes up its agent; on another it starts over, so a blip must not move it.
const sharedTimeout = 30 * time.Second

// longCall is the length of a call after which a task takes its turn with the other started tasks.
// After a shorter one it keeps its slot, which saves the trip through the queue.
const longCall = 5 * time.Second

// recheckAfter is how long a refused task trusts that it will be woken.
const recheckAfter = time.Hour

func withAgentOptions(ctx workflow.Context, call activities.Call, summary string) workflow.Context {
	silence, queue := CrashTimeout, TaskQueue
	if call.Lane != 0 {
		queue = HomeQueue
	} else if call.Shared {
		silence = sharedTimeout
	}
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:             queue,
		StartToCloseTimeout:   forever,
		HeartbeatTimeout:      silence,
		RetryPolicy:           retryPolicy,
		Priority:              temporal.Priority{PriorityKey: call.Rank},
		DisableEagerExecution: !call.Eager,
		Summary:               summary,
	})
}

// newCall describes the task as it stands to the activity of a step.
func (t *taskRun) newCall(step prompt.Step) activities.Call {
	course := &t.Course
	call := activities.Call{
		Key: fmt.Sprintf("%03d-%s", t.Calls+1, step), Base: t.Base, After: t.After, Position: t.Position,
		Rank: t.spec.Priority.Rank(), Started: t.Started, Shared: t.shared, Lane: t.job.Lane,
		Brief: prompt.Brief{
			Spec: t.spec, Memory: t.Memory,
			Iteration: course.Iterations, Budget: course.Budget(), ApproachID: course.Approach.ID(), Plan: course.Approach.Plan,
			Score: course.Last.Score, Best: course.Best.Score, Findings: course.Repairs.Findings,
		},
	}
	call.Brief.Spec.Routing = t.Routing.Or(t.spec.Routing)
	if call.Lane != 0 {
		call.Rank = policy.RankLane
	} else if t.Started || t.foreground {
		call.Rank, call.Eager = policy.RankStarted, !t.tookLong
	}
	return call
}

// send records the task, starts a call, and takes in what all results have in common. The error
// may be a refusal or a halt, and the result then holds what was done up to it.
func send[T any](ctx workflow.Context, t *taskRun, call activities.Call, start func() workflow.Future) (activities.Result[T], error) {
	var result activities.Result[T]
	if err := t.record(t.books); err != nil {
		return result, err
	}
	t.inFlight, t.woken = call.Key, false
	sent := t.now()
	err := start().Get(ctx, &result)
	t.tookLong = t.now().Sub(sent) > longCall
	if t.inFlight = ""; err != nil {
		return result, err
	}
	if err := t.collect(result.Called); err != nil {
		return result, err
	}
	if result.Agent != "" || result.Refusal == nil {
		t.Calls++
	}
	t.Started = t.Started || result.Agent != ""
	t.SpentUSD += result.CostUSD
	switch {
	case result.Refusal != nil:
		return result, result.Refusal
	case result.Halt != nil:
		return result, result.Halt
	}
	t.setState(policy.Running, "")
	return result, nil
}

// activity is one of the Agents' activities that takes just a Call.
type activity[T any] = func(context.Context, activities.Call) (activities.Result[T], error)

// ask sends a call to a read-only role.
func ask[T any](ctx workflow.Context, t *taskRun, step activity[T], call activities.Call, summary string) (activities.Result[T], error) {
	return send[T](ctx, t, call, func() workflow.Future {
		return workflow.ExecuteActivity(withAgentOptions(ctx, call, summary), step, call)
	})
}

func (t *taskRun) waitForAdmission(ctx workflow.Context, refusal *policy.Refusal) error {
	if refusal.State == policy.BlockedIndependence {
		t.askForWaiver()
		return nil
	}
	until, reason := refusal.Until, refusal.Reason
	if until.IsZero() {
		until = t.now().Add(recheckAfter)
	} else if until.Sub(t.now()) > 2*time.Second {
		reason += ", until " + until.UTC().Format(timeLayout)
	}
	t.setState(refusal.State, reason)
	return t.await(ctx, until, func() bool { return t.woken })
}

func (t *taskRun) costReached() bool {
	return t.spec.MaxCostUSD > 0 && t.SpentUSD >= t.spec.MaxCostUSD
}

func (t *taskRun) addWriters(families []string) {
	for _, family := range families {
		if !slices.Contains(t.Writers, family) {
			t.Writers = append(t.Writers, family)
		}
	}
}
