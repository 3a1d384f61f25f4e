package starter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"dogged/internal/policy"
	"dogged/workflows"
)

// catchUpWindow is how late a tick may be and still start a sweep. Temporal's default is a year.
const catchUpWindow = time.Minute

func (s *Starter) schedule(ctx context.Context) client.ScheduleHandle {
	return s.Client.ScheduleClient().GetHandle(ctx, policy.Dispatcher)
}

// SetSchedule creates the dispatcher's Schedule, or gives it this cron expression. One that a
// person has paused stays so.
func (s *Starter) SetSchedule(ctx context.Context, cron string) error {
	spec := client.ScheduleSpec{CronExpressions: []string{cron}}
	action := &client.ScheduleWorkflowAction{
		ID: policy.Dispatcher, Workflow: workflows.DispatcherType, TaskQueue: workflows.TaskQueue,
		WorkflowTaskTimeout: workflows.CrashTimeout, StaticSummary: "A sweep of the fallback lanes",
	}
	_, err := s.Client.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: policy.Dispatcher, Spec: spec, Action: action, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: catchUpWindow,
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		err = s.schedule(ctx).Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			schedule := in.Description.Schedule
			schedule.Spec, schedule.Action = &spec, action
			return &client.ScheduleUpdate{Schedule: &schedule}, nil
		}})
	}
	if err != nil {
		return fmt.Errorf("set the schedule %s: %w", policy.Dispatcher, err)
	}
	return nil
}

// TriggerSweep asks the Schedule for a sweep: now, or as soon as the one that runs is over.
func (s *Starter) TriggerSweep(ctx context.Context) error {
	trigger := func() error {
		return s.schedule(ctx).Trigger(ctx, client.ScheduleTriggerOptions{Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE})
	}
	if trigger() == nil {
		return nil
	}
	if err := s.SetSchedule(ctx, s.Config.Current().Lanes().Cron); err != nil { // `up` has never run, or someone deleted it
		return err
	}
	return trigger()
}

// Sweeping reports whether a sweep is running.
func (s *Starter) Sweeping(ctx context.Context) (bool, error) {
	described, err := s.schedule(ctx).Describe(ctx)
	return err == nil && len(described.Info.RunningWorkflows) > 0, err
}
