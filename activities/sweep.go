package activities

import (
	"context"
	"fmt"
	"time"

	"dogged/internal/intake"
	"dogged/internal/lanes"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// Sweep is one run of the dispatcher, as far as it has come.
type Sweep struct {
	// Number is 0 if this host runs no lanes.
	Number int64 `json:"number"`
	// LaneWait is how long a cycle waits for its task.
	LaneWait time.Duration `json:"lane_wait"`
	Ran      []policy.Lane `json:"ran,omitempty"`
}

// BeginSweep enters a sweep in the ledger, unless its tick came while only `dogged run` was there.
func (r *Records) BeginSweep(_ context.Context, runID string) (Sweep, error) {
	if !r.Gate.Serves(policy.Dispatcher) {
		return Sweep{}, nil
	}
	sweep, err := r.Ledger.BeginSweep(runID, time.Now())
	return Sweep{Number: sweep.Number, LaneWait: time.Duration(r.Shop.Config.Current().Lanes().LaneWait)}, err
}

// Cycle is a lane's task that is ready to start. After a sweep's last, it is zero.
type Cycle struct {
	Lane policy.Lane `json:"lane"`
	Spec task.Spec   `json:"spec,omitzero"`
}

// BeginCycle picks a sweep's next lane and adds its task. If there is none, it refills.
func (r *Records) BeginCycle(ctx context.Context, sweep Sweep) (Cycle, error) {
	key := fmt.Sprintf("sweep/%d/%d", sweep.Number, len(sweep.Ran))
	id, begun, err := r.Ledger.FactoryChange(key)
	if err == nil && !begun {
		id, err = r.startLane(ctx, key, sweep)
	}
	if err != nil || id == "" {
		return Cycle{}, err
	}
	definition, err := r.Ledger.Definition(id)
	return Cycle{Lane: definition.Job.Lane, Spec: definition.Spec}, err
}

func (r *Records) startLane(ctx context.Context, key string, sweep Sweep) (id string, err error) {
	// The Schedule keeps sweeps apart. One that was started by hand is not known to it, and takes over.
	if latest, err := r.Ledger.LastSweep(); err != nil || latest.Number != sweep.Number || !r.Gate.Serves(policy.Dispatcher) {
		return "", err
	}
	cfg := r.Shop.Config.Current()
	s, err := lanes.Survey(r.Shop.Workspace, r.Ledger, cfg, time.Now().UTC())
	if err != nil {
		return "", err
	}
	s.HasAgent = s.HasAgent && !r.Gate.NoLaneAgents
	ran := sweep.Ran
	for lane := s.NextLane(ran); lane != 0; lane = s.NextLane(ran) {
		id, err = lanes.Start(ctx, intake.Desk{Config: cfg, Repo: r.Shop.Repo, Ledger: r.Ledger}, key, sweep.Number, lane, s)
		if err == nil || ctx.Err() != nil || lane != policy.LanePilot {
			return id, err
		}
		r.Log.Error("start a pilot", "error", err) // a base that is gone must not stop the later lanes
		ran = append(ran, lane)
	}
	return r.Ledger.ChangeFactory("", func(c *ledger.Change) (string, error) {
		c.Refill(s, ran)
		return "", nil
	})
}

// EndCycle logs a lane's task as the sweep leaves it.
func (r *Records) EndCycle(_ context.Context, sweep Sweep, taskID string) error {
	return r.Ledger.LogCycle(sweep.Number, taskID, time.Now())
}

// EndSweep notes that a sweep is over.
func (r *Records) EndSweep(_ context.Context, sweep Sweep) error {
	return r.Ledger.EndSweep(sweep.Number, time.Now())
}
