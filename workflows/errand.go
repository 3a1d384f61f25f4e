package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"dogged/activities"
	"dogged/internal/admission"
)

// ErrandTimeout is how long an errand waits for the home, and may take there.
const ErrandTimeout = 10 * time.Minute

// Errand is how a worker on another machine reaches the home's gate: Temporal is the one thing
// that both can reach, and only the home runs workflows.
func Errand(ctx workflow.Context, errand activities.Errand) (grant admission.Grant, err error) {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: ErrandTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1}, // the worker's activity is tried again
	})
	err = workflow.ExecuteLocalActivity(ctx, records.RunErrand, errand).Get(ctx, &grant)
	return grant, err
}

// collect takes in where a call left the branch and, if it ran on another machine, brings that home.
func (t *taskRun) collect(called activities.Called) error {
	if called.Position.Tip != "" {
		t.Position = called.Position
	}
	if called.Parcel == "" {
		return nil
	}
	ctx := workflow.WithLocalActivityOptions(t.books, workflow.LocalActivityOptions{
		ScheduleToCloseTimeout: forever, StartToCloseTimeout: ErrandTimeout, RetryPolicy: retryPolicy,
	})
	delivery := activities.Delivery{TaskID: t.id, Position: called.Position, Parcel: called.Parcel}
	return workflow.ExecuteLocalActivity(ctx, records.Collect, delivery).Get(ctx, nil)
}
