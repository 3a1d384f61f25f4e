package worker

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/worker"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/workspace"
	"dogged/workflows"
)

// sweeps is what a host remembers so as to ask Temporal only when something has changed.
type sweeps struct {
	*Host
	// cron is the Schedule's, as this host last set it.
	cron string
	// answered is when a user's task had last ended or parked, as of the last sweep that this host asked for.
	answered time.Time
}

// tend keeps the Schedule in step with the config, and asks for a sweep when a user's task
// has ended or parked and none is ready.
func (s *sweeps) tend(ctx context.Context) error {
	if cron := s.Config.Current().Lanes().Cron; cron != s.cron {
		if err := s.SetSchedule(ctx, cron); err != nil {
			return err
		}
		s.cron = cron
	}
	rested, err := s.Ledger.UsersLastRested()
	if err != nil || !rested.After(s.answered) {
		return err
	}
	if busy, err := s.Ledger.UsersBusy(); err != nil || busy {
		return err
	}
	last, err := s.Ledger.LastSweep()
	if err == nil && !last.Started.After(rested) {
		err = s.TriggerSweep(ctx)
	}
	if err == nil {
		s.answered = rested
	}
	return err
}

// workLanes polls the lanes' queue from when this host first serves them: for `dogged up` at once,
// and for `dogged run` only if a `dogged dispatch` comes.
func (s *steward) workLanes(lanes *activities.Lanes) {
	if s.Info.Mode == workspace.ModeMoment {
		return
	}
	var running sync.WaitGroup
	s.onStop(running.Wait)
	running.Go(func() {
		s.repeat(100*time.Millisecond, nil, "start the lanes' worker", func(ctx context.Context) error {
			if !s.serves(policy.Dispatcher) {
				return nil
			}
			w := worker.New(s.Client, workflows.HomeQueue, worker.Options{
				DisableWorkflowWorker: true, MaxConcurrentActivityTaskPollers: 1,
				MaxHeartbeatThrottleInterval: activities.HeartbeatInterval / 2, WorkerStopTimeout: stopTimeout,
			})
			w.RegisterActivity(lanes)
			if err := w.Start(); err != nil {
				return fmt.Errorf("poll %s: %w", workflows.HomeQueue, err)
			}
			<-ctx.Done()
			w.Stop()
			return nil
		})
	})
}
