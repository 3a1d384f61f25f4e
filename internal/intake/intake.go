// Package intake checks new tasks and enters them in the ledger. The CLI, the dashboard, MCP and a
// workflow started from Temporal's own tools all come through it.
package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/worktree"
)

// Error is a fault in the task at Index of those given.
type Error struct {
	Index int
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Desk takes tasks in.
type Desk struct {
	Config *config.Config
	Repo   *worktree.Repo
	Ledger *ledger.Ledger
}

// Batch is a set of tasks that are fit to add.
type Batch struct {
	// IDs has an id for each task given, in order.
	IDs []string
	// New are the tasks that the ledger does not hold yet.
	New []ledger.NewTask
}

// Check validates tasks as a whole, and changes nothing. A fault in them is an *Error.
func (d Desk) Check(ctx context.Context, specs []task.Spec) (Batch, error) {
	c := checker{Desk: d, given: map[string]int{}, bases: map[string]string{}}
	var batch Batch
	for i, spec := range specs {
		id, fresh, err := c.check(ctx, spec, i)
		if err != nil {
			return Batch{}, &Error{Index: i, Err: err}
		}
		batch.IDs = append(batch.IDs, id)
		if fresh != nil {
			batch.New = append(batch.New, *fresh)
		}
	}
	return batch, c.checkOrder(batch.New)
}

// Enter adds a batch's new tasks to the ledger, all or none.
func (d Desk) Enter(batch Batch) error {
	if len(batch.New) == 0 {
		return nil
	}
	return d.Ledger.Add(batch.New, time.Now().UTC())
}

// Profile returns the profile that a task starts with, and who chose it: "" if its class did.
func Profile(cfg *config.Config, spec task.Spec) (profile policy.Profile, chosenBy string) {
	if spec.Persistence == "" {
		return cfg.ProfileOf(spec.Class), ""
	}
	if inGoal, _ := policy.ProfileInGoal(spec.Goal); inGoal == spec.Persistence {
		return inGoal, "goal"
	}
	return spec.Persistence, "task"
}

type checker struct {
	Desk
	// given maps each id, in lower case, to its index.
	given map[string]int
	bases map[string]string
	// branches are the ids that have a branch, sorted; nil until needed.
	branches []string
}

func (c *checker) check(ctx context.Context, given task.Spec, index int) (string, *ledger.NewTask, error) {
	spec := given
	inGoal, _ := policy.ProfileInGoal(spec.Goal) // Resolve reports the error
	spec.Persistence = cmp.Or(spec.Persistence, inGoal)
	spec, err := c.Config.Resolve(spec)
	if err != nil {
		return "", nil, err
	}
	spec.Priority = cmp.Or(spec.Priority, policy.Normal)

	known, err := c.identify(ctx, &spec, given.ContentHash())
	if err != nil {
		return "", nil, &task.FieldError{Field: "id", Err: err}
	}
	c.given[strings.ToLower(spec.ID)] = index
	if known {
		return spec.ID, nil, nil
	}
	if c.bases[spec.Base] == "" {
		if c.bases[spec.Base], err = c.Repo.Resolve(ctx, spec.Base); err != nil {
			return "", nil, &task.FieldError{Field: "base", Err: err}
		}
	}
	profile, _ := Profile(c.Config, spec)
	return spec.ID, &ledger.NewTask{
		Definition:  ledger.Definition{Spec: spec, BaseCommit: c.bases[spec.Base]},
		ContentHash: given.ContentHash(), Profile: profile, Budget: c.Config.Profiles.Of(profile).MaxIterations,
	}, nil
}

// identify gives the task a free id if it has none, and reports whether the ledger holds it already.
func (c *checker) identify(ctx context.Context, spec *task.Spec, contentHash string) (known bool, err error) {
	if spec.ID != "" {
		return c.lookUp(ctx, spec.ID, contentHash)
	}
	for {
		spec.ID = task.NewID(spec.Goal)
		_, err := c.Ledger.Task(spec.ID)
		if _, taken := c.given[spec.ID]; errors.Is(err, ledger.ErrNotFound) && !taken {
			return false, nil
		}
		if err != nil && !errors.Is(err, ledger.ErrNotFound) {
			return false, err
		}
	}
}

func (c *checker) lookUp(ctx context.Context, id, contentHash string) (known bool, err error) {
	if _, twice := c.given[strings.ToLower(id)]; twice {
		return false, fmt.Errorf("%s is given twice", id)
	}
	existing, err := c.Ledger.Task(id)
	switch {
	case err == nil && existing.ID == id && existing.ContentHash == contentHash:
		return true, nil
	case err == nil:
		return false, fmt.Errorf("%s %w: choose another id, or use `dogged retry %[1]s`", existing.ID, ledger.ErrTaken)
	case !errors.Is(err, ledger.ErrNotFound):
		return false, err
	}
	if c.branches == nil {
		branches, err := c.Repo.TaskBranches(ctx)
		if err != nil {
			return false, err
		}
		c.branches = append([]string{}, branches...)
		slices.Sort(c.branches)
	}
	if _, taken := slices.BinarySearch(c.branches, id); taken {
		return false, fmt.Errorf("the branch %s exists already: choose another id, or delete the branch", worktree.Branch(id))
	}
	return false, nil
}
