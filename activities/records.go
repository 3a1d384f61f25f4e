package activities

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"

	"dogged/internal/admission"
	"dogged/internal/export"
	"dogged/internal/intake"
	"dogged/internal/lanes"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/workbench"
)

// Records are the local activities through which workflows read and write the ledger.
type Records struct {
	Shop     workbench.Shop
	Ledger   *ledger.Ledger
	Gate     *admission.Gate
	Exporter *export.Exporter
	Flights  *Flights
	Log      *slog.Logger
	// Searchable says that the namespace has Dogged's search attributes.
	Searchable bool
}

// Registration is the input of Register.
type Registration struct {
	TaskID string
	RunID  string
	// Follows is the run that this one goes on from, if any.
	Follows string
	// Input is the task as given to Temporal's own tools; nil if it is in the ledger already.
	Input []byte
}

// Registered is what a task's workflow starts with.
type Registered struct {
	ledger.Definition
	Rules   policy.Rules   `json:"rules"`
	Profile policy.Profile `json:"profile"`
	// ChosenBy is empty if the class chose the profile.
	ChosenBy string `json:"chosen_by,omitempty"`
	// Executor is the agent that is expected to do the work.
	Executor   string `json:"executor,omitempty"`
	Searchable bool   `json:"searchable,omitempty"`
	// Shared says that workers on other machines may take part.
	Shared bool `json:"shared,omitempty"`
	// Earlier is set if the same task has run under this id before, which makes this start a no-op.
	Earlier *task.Outcome `json:"earlier,omitempty"`
}

// Register enters a task in the ledger, unless `dogged add` has, and reads the config for it.
func (r *Records) Register(ctx context.Context, in Registration) (Registered, error) {
	cfg := r.Shop.Config.Current()
	if in.Input != nil {
		if err := r.enter(ctx, in); err != nil {
			return Registered{}, err
		}
	}
	t, err := r.Ledger.Task(in.TaskID)
	if errors.Is(err, ledger.ErrNotFound) {
		return Registered{}, invalid(err)
	}
	if err != nil {
		return Registered{}, err
	}
	if t.RunID != in.Follows && t.RunID != in.RunID {
		return Registered{Earlier: new(t.Outcome())}, nil
	}
	out := Registered{Rules: cfg.Rules(), Searchable: r.Searchable, Shared: cfg.Remote != ""}
	if out.Definition, err = r.Ledger.Definition(in.TaskID); err != nil {
		return out, err
	}
	out.Profile, out.ChosenBy = intake.Profile(cfg, out.Spec)
	if executors := cfg.Candidates(policy.Executor, out.Spec.Routing); len(executors) > 0 {
		out.Executor = executors[0]
	}
	return out, nil
}

func (r *Records) enter(ctx context.Context, in Registration) error {
	spec, err := task.DecodeSpec(in.Input)
	if err == nil && spec.ID != "" && spec.ID != in.TaskID {
		err = errors.New("id: it differs from the workflow id, which is the task's id")
	}
	if err = errors.Join(err, r.Shop.Config.Err()); err != nil {
		return invalid(err)
	}
	spec.ID = in.TaskID
	desk := intake.Desk{Config: r.Shop.Config.Current(), Repo: r.Shop.Repo, Ledger: r.Ledger}
	batch, err := desk.Check(ctx, []task.Spec{spec})
	if err != nil && ctx.Err() == nil {
		return invalid(err)
	}
	return errors.Join(err, desk.Enter(batch))
}

func invalid(err error) error {
	return temporal.NewNonRetryableApplicationError(err.Error(), "invalid-task", nil)
}

// Record writes a task's state and new rows. For a task that has ended, it also lets go of all
// that the task held and writes its files.
func (r *Records) Record(_ context.Context, record ledger.Record) error {
	id := record.TaskID
	if record.State == policy.Cancelled {
		r.Flights.Abort(id)
		if err := proc.Interrupt(r.Shop.Workspace.Artifacts(id)); err != nil {
			r.Log.Error("stop a cancelled task's processes", "task", id, "error", err)
		}
	}
	laneEnded := func(c *ledger.Change, job task.Job) { lanes.Ended(c, job, record, r.Shop.Config.Current().Lanes()) }
	if err := r.Ledger.RecordWith(record, laneEnded); err != nil || record.State == policy.Running {
		return err
	}
	r.Gate.Freed() // only a running task holds its lock
	if record.State.Phase() != policy.Ended {
		return nil
	}
	r.Gate.Forget(id)
	r.Shop.Pool.Forget(r.Shop.Workspace.Worktree(id))
	if err := r.Exporter.Task(id); err != nil {
		r.Log.Error("write a task's result", "task", id, "error", err) // the next export tries again
	}
	return nil
}

// Order is where a task stands with those that it comes after.
type Order struct {
	// Stamp is ledger.Predecessors.Stamp.
	Stamp int64 `json:"stamp"`
	// Awaited is the first that is not complete, and State its state; one that has ended goes first.
	Awaited string       `json:"awaited,omitempty"`
	State   policy.State `json:"state,omitempty"`
	// Commits is their work, once all are complete.
	Commits []string `json:"commits,omitempty"`
}

// CheckOrder looks at the tasks that one comes after.
func (r *Records) CheckOrder(_ context.Context, taskID string) (Order, error) {
	before, err := r.Ledger.Predecessors(taskID)
	order := Order{Stamp: before.Stamp()}
	for _, t := range before {
		if t.State == policy.Complete {
			order.Commits = append(order.Commits, t.Commit)
		} else if order.Awaited == "" || t.Phase == policy.Ended {
			order.Awaited, order.State = t.ID, t.State
		}
	}
	return order, err
}

// Lookup is the input of LookUp.
type Lookup struct {
	Class      policy.Class
	GoalHash   string
	InputsHash string
}

// LookedUp is what the anti-pattern registry knows of a goal.
type LookedUp struct {
	// Failures is the highest count of the approach that was looked up.
	Failures int                `json:"failures,omitempty"`
	Known    []task.AntiPattern `json:"known,omitempty"`
}

// mostKnown is how many anti-patterns a commander is shown.
const mostKnown = 12

// LookUp looks an approach up in the anti-pattern registry.
func (r *Records) LookUp(_ context.Context, in Lookup) (LookedUp, error) {
	entries, err := r.Ledger.AntiPatternsOf(in.Class, in.GoalHash)
	// Only `dogged up` archives, and `dogged run` must not skip an approach for ever.
	expiry := r.Shop.Config.Current().RegistryExpiry(time.Now())
	entries = slices.DeleteFunc(entries, func(e task.AntiPattern) bool { return !e.LastSeen.After(expiry) })
	var out LookedUp
	if i := slices.IndexFunc(entries, func(e task.AntiPattern) bool { return e.InputsHash == in.InputsHash }); i >= 0 {
		out.Failures = entries[i].Count
	}
	out.Known = entries[:min(len(entries), mostKnown)]
	return out, err
}
