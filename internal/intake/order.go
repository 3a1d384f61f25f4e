package intake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dogged/internal/ledger"
	"dogged/internal/task"
)

// checkOrder refuses an `after` that names no task, or that leads back to its own. Tasks in the
// ledger cannot name new ones, so any cycle lies within the batch.
func (c *checker) checkOrder(fresh []ledger.NewTask) error {
	after := make(map[string][]string, len(fresh))
	for _, t := range fresh {
		after[t.Spec.ID] = t.Spec.After
	}
	sound := map[string]bool{}
	var visit func(id string, path []string) error
	visit = func(id string, path []string) error {
		if sound[id] {
			return nil
		}
		if start := slices.Index(path, id); start >= 0 {
			return fmt.Errorf("the tasks wait for each other: %s", strings.Join(append(path[start:], id), " → "))
		}
		if _, inBatch := after[id]; !inBatch {
			return c.mustExist(id)
		}
		for _, before := range after[id] {
			if err := visit(before, append(path, id)); err != nil {
				return err
			}
		}
		sound[id] = true
		return nil
	}
	for _, t := range fresh {
		if err := visit(t.Spec.ID, nil); err != nil {
			return &Error{Index: c.given[strings.ToLower(t.Spec.ID)], Err: &task.FieldError{Field: "after", Err: err}}
		}
	}
	return nil
}

func (c *checker) mustExist(id string) error {
	existing, err := c.Ledger.Task(id)
	if errors.Is(err, ledger.ErrNotFound) || (err == nil && existing.ID != id) {
		return fmt.Errorf("there is no task %s", id)
	}
	return err
}
