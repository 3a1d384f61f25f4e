package task

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"dogged/internal/policy"
)

// The limits on a task. They keep a workflow's history within what Temporal stores.
const (
	MaxGoalBytes = 256 << 10
	MaxSpecBytes = 512 << 10
	MaxChecks    = 100
	MaxIDLength  = 100
)

// FieldError is a fault in one field of a task.
type FieldError struct {
	Field string
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

func fieldError(field, format string, args ...any) error {
	return &FieldError{Field: field, Err: fmt.Errorf(format, args...)}
}

// Validate returns the first fault of a whole task as a *FieldError.
func (s Spec) Validate() error {
	switch {
	case strings.TrimSpace(s.Goal) == "":
		return fieldError("goal", "a task needs a goal")
	case len(s.Goal) > MaxGoalBytes:
		return fieldError("goal", "it is %d KiB and the limit is %d KiB: put the detail in a file and name that", len(s.Goal)>>10, MaxGoalBytes>>10)
	case s.ID != "" && slices.Contains(s.After, s.ID):
		return fieldError("after", "task %s cannot come after itself", s.ID)
	}
	if _, err := policy.ProfileInGoal(s.Goal); err != nil {
		return &FieldError{Field: "goal", Err: err}
	}
	if s.ID != "" {
		if err := ValidateID(s.ID); err != nil {
			return &FieldError{Field: "id", Err: err}
		}
	}
	return s.ValidateDefaults()
}

// ValidateDefaults is Validate for the fields that a config's defaults may set.
func (s Spec) ValidateDefaults() error {
	switch {
	case len(s.Checks) > MaxChecks:
		return fieldError("checks", "there are %d and the limit is %d", len(s.Checks), MaxChecks)
	case !isAmount(s.MetricMinDelta):
		return fieldError("metric_min_delta", "it must be a number, 0 or more")
	case !isAmount(s.MaxCostUSD):
		return fieldError("max_cost_usd", "it must be a number, 0 or more")
	}
	if data, _ := json.Marshal(s); len(data) > MaxSpecBytes {
		return fieldError("goal", "the task is %d KiB as JSON and the limit is %d KiB", len(data)>>10, MaxSpecBytes>>10)
	}
	for _, list := range []struct {
		field string
		items List
		check func(string) error
	}{
		{"checks", s.Checks, validateCommand},
		{"allow", s.Allow, validateCommand},
		{"protect", s.Protect, validateGlob},
		{"copy", s.Copy, validateGlob},
		{"after", s.After, ValidateID},
	} {
		for _, item := range list.items {
			if err := list.check(item); err != nil {
				return &FieldError{Field: list.field, Err: err}
			}
		}
	}
	return nil
}

func isAmount(x float64) bool { return x >= 0 && !math.IsInf(x, 1) }

func validateCommand(command string) error {
	if strings.TrimSpace(command) == "" {
		return errors.New("an entry is empty")
	}
	if strings.ContainsRune(command, 0) {
		return errors.New("an entry holds a NUL character")
	}
	return nil
}

func validateGlob(glob string) error {
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob", glob)
	}
	if !filepath.IsLocal(glob) {
		return fmt.Errorf("%q must be a path inside the repository, relative to its root", glob)
	}
	return nil
}

var idPattern = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`)

// ValidateID refuses an id that could not serve, as it is, as a branch and a file name.
func ValidateID(id string) error {
	if len(id) > MaxIDLength || !idPattern.MatchString(id) ||
		strings.Contains(id, "..") || strings.HasSuffix(id, ".") || strings.HasSuffix(id, ".lock") {
		return fmt.Errorf("%q cannot be a task id: use up to %d letters, digits, '-', '_' and single dots, starting with a letter or digit",
			Clip(id, MaxIDLength), MaxIDLength)
	}
	return nil
}

var asciiWord = regexp.MustCompile(`[a-z0-9]+`)

// NewID makes an id that recalls the goal and is easy to type.
func NewID(goal string) string {
	const mostBytes = 28
	id := ""
	for _, word := range asciiWord.FindAllString(strings.ToLower(FirstLine(goal, 200)), 5) {
		if len(id)+len(word) > mostBytes {
			break
		}
		id += word + "-"
	}
	if id == "" {
		id = "task-"
	}
	return id + strings.ToLower(rand.Text()[:4])
}
