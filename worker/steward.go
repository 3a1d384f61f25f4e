package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/workspace"
	"dogged/starter"
)

// steward does for tasks what their own workflows cannot. Each duty compares stored state with
// what should be, so a crash loses none of them: the next host finds the same difference.
type steward struct {
	*Host
	Records *activities.Records
	nudged  chan struct{}

	// terminatedSince is from when closed workflows have yet to be looked at.
	terminatedSince time.Time
	// resumed says that resumeLost has done its work.
	resumed bool
}

func (s *steward) nudge() {
	select {
	case s.nudged <- struct{}{}:
	default:
	}
}

func (s *steward) start() error {
	var duties sync.WaitGroup
	every := func(interval time.Duration, nudged <-chan struct{}, doing string, duty func(context.Context) error) {
		duties.Go(func() { s.repeat(interval, nudged, doing, duty) })
	}
	exports, err := s.Ledger.Watch(s.life)
	if err != nil {
		return err
	}
	s.onStop(func() { duties.Wait(); exports.Close() })

	every(500*time.Millisecond, s.nudged, "wake waiting tasks", s.wake)
	every(time.Second, nil, "look for terminated tasks", s.concludeTerminated)
	every(time.Second, nil, "read the config", func(context.Context) error { return s.Config.Err() })
	every(time.Second, nil, "go on", func(context.Context) error { return proc.CheckRoom(s.Workspace.Dir(), s.Workspace.Home) })
	var exportErr error
	every(time.Second, nil, "export the workspace's state", func(context.Context) error {
		if exports.Changed() || exportErr != nil {
			exportErr = s.Records.Exporter.All()
		}
		return exportErr
	})
	if s.Info.Mode == workspace.ModeUp {
		every(time.Second, nil, "keep the dispatcher going", (&sweeps{Host: s.Host}).tend)
	}
	if s.Info.Mode != workspace.ModeMoment {
		duties.Go(s.notify)
		every(10*time.Second, nil, "resume tasks that have lost their workflow", s.resumeLost)
		started := time.Now()
		every(10*time.Second, nil, "start queued tasks", func(ctx context.Context) error { return s.startUnstarted(ctx, started) })
	}
	return nil
}

// repeat does a duty until the host stops. Trouble that stays the same is logged once.
func (s *steward) repeat(interval time.Duration, nudged <-chan struct{}, doing string, duty func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	trouble := ""
	for {
		err := duty(s.life)
		if text := fmt.Sprint(err); text != trouble && s.life.Err() == nil {
			trouble = text
			s.report(doing, err)
		}
		select {
		case <-s.life.Done():
			return
		case <-ticker.C:
		case <-nudged:
		}
	}
}

func (s *steward) export() { s.report("export the workspace's state", s.Records.Exporter.All()) }

// wake signals the tasks that the gate would now admit, and those whose predecessors have ended.
func (s *steward) wake(ctx context.Context) error {
	var gateErr error
	if s.Info.Mode != workspace.ModeMoment {
		gateErr = s.Records.Gate.Wake(func(id string) error { return s.Wake(ctx, id) })
	}
	released, err := s.Ledger.Released()
	for _, t := range released {
		if t.Phase == policy.Ended {
			err = errors.Join(err, s.Retry(ctx, t.ID, starter.Retry{}))
		} else {
			err = errors.Join(err, s.Wake(ctx, t.ID))
		}
	}
	return errors.Join(gateErr, err)
}

// startUnstarted finishes the work of an `add` that was cut short. One that began under this host
// may still be at it, and gets a minute.
func (s *steward) startUnstarted(ctx context.Context, hostStarted time.Time) error {
	before := time.Now().Add(-time.Minute)
	if before.Before(hostStarted) {
		before = hostStarted
	}
	tasks, err := s.Ledger.Unstarted(before)
	if err != nil {
		return err
	}
	return s.Start(ctx, tasks, starter.Launch{})
}
