package admission

import (
	"cmp"
	"errors"

	"dogged/internal/lanes"
	"dogged/internal/policy"
	"dogged/internal/prompt"
)

// laneRefusal says why a lane's run may not start, on top of what holds for any run, or returns nil.
func (v *view) laneRefusal(r Request) (*policy.Refusal, error) {
	if r.Lane == 0 {
		return nil, nil
	}
	if r.Resume != "" { // a second ask resumes too, but is one more run
		if begun, err := v.gate.Ledger.HasRun(r.TaskID, RunKey(r.Key, r.Resume)); err != nil || begun {
			return nil, err
		}
	}
	if v.factory == nil {
		situation, err := lanes.Glance(v.gate.Ledger, v.config, v.now)
		if err != nil {
			return nil, err
		}
		v.factory = &situation
	}
	switch spent := v.factory.Budget.Refuses(r.Lane); {
	case !v.factory.Budget.Enabled || v.gate.NoLaneAgents:
		return &policy.Refusal{State: policy.Queued, Reason: cmp.Or(spent, "this machine runs no agents")}, nil
	case spent != "":
		return &policy.Refusal{State: policy.WaitingRateLimit, Reason: spent, Until: policy.NextDay(v.now)}, nil
	case r.Resume == "" && v.factory.UsersBusy:
		return &policy.Refusal{State: policy.Queued, Reason: v.factory.HeldBack()}, nil
	default:
		return nil, nil
	}
}

// lanesInTheWay reports whether a full host is one that Temporal's slots take for free: lanes have
// a queue of their own. Only the gate can then say when there is room again.
func (v *view) lanesInTheWay(r Request) bool {
	return r.Lane != 0 || v.count(func(held lease) bool { return held.host == r.Host && held.lane }) > 0
}

func (g *Gate) guidance(role policy.Role) (prompt.Guidance, error) {
	factory, err := g.Ledger.Factory()
	guidance := prompt.Guidance{Learnings: factory.Learnings}
	if g.Guidance != nil {
		guidance.Text = g.Guidance(role)
	}
	return guidance, err
}

// WhileEnded calls tidy for a task that has ended, and admits none of its runs meanwhile.
func (g *Gate) WhileEnded(taskID string, tidy func() error) error {
	g.tidying.Store(taskID, nil)
	defer g.tidying.Delete(taskID)
	t, err := g.Ledger.Task(taskID)
	if err == nil && t.Phase != policy.Ended {
		err = errors.New("the task has been reopened")
	}
	if err != nil {
		return err
	}
	return tidy()
}
