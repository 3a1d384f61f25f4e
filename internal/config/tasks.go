package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"dogged/internal/task"
)

// MaxTasks limits the tasks in one file.
const MaxTasks = 10_000

// Listed is a task from a file, as given: no default is applied.
type Listed struct {
	Spec task.Spec

	file   string
	source *node
}

// Locate turns an error about this task into an *Error, at the line of the field that a
// *task.FieldError names, or else at the task's first. It returns nil as it is, and so any error
// about a task that came from no file.
func (l Listed) Locate(err error) error {
	if err == nil || l.source == nil {
		return err
	}
	return inFile(l.file, l.source.locate(err))
}

// IsTaskFile reports whether an argument names a task file, not a goal.
func IsTaskFile(arg string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(arg)))
}

// LoadTasks reads and validates a YAML or JSON file whose documents are each a task or a list of
// tasks. Any error is an *Error.
func LoadTasks(path string) ([]Listed, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	return parseTasks(path, data)
}

func parseTasks(file string, data []byte) ([]Listed, error) {
	sources, err := taskNodes(data)
	if err != nil {
		return nil, inFile(file, err)
	}
	tasks := make([]Listed, len(sources))
	// Ids name branches and files, which on macOS know no letter case.
	byID := map[string]*node{}
	for i, source := range sources {
		l := Listed{file: file, source: source}
		if err := decode(source, reflect.ValueOf(&l.Spec).Elem(), ""); err != nil {
			return nil, inFile(file, err)
		}
		if err := cmp.Or(l.Spec.Validate(), checkBrackets(l.Spec.Checks)); err != nil {
			return nil, l.Locate(err)
		}
		id := strings.ToLower(l.Spec.ID)
		if other, taken := byID[id]; taken && id != "" {
			return nil, l.Locate(fault("id", "%q is already used on line %d", l.Spec.ID, other.lineOf("id")))
		}
		tasks[i], byID[id] = l, source
	}
	return tasks, nil
}

func taskNodes(data []byte) ([]*node, error) {
	roots, err := parse(data)
	if err != nil {
		return nil, err
	}
	var sources []*node
	for _, root := range roots {
		if root.kind == list {
			sources = append(sources, root.items...)
		} else {
			sources = append(sources, root)
		}
	}
	switch {
	case len(sources) == 0:
		return nil, errors.New(`the file holds no task: write one such as "goal: Fix the date parser"`)
	case len(sources) > MaxTasks:
		return nil, errorAt(sources[MaxTasks].line, "the limit is %d tasks in a file", MaxTasks)
	}
	return sources, nil
}

// checkBrackets catches "checks: [ -f x ]": YAML reads the shell's test as a list, and what is left
// could never pass.
func checkBrackets(checks task.List) error {
	for _, check := range checks {
		if strings.HasPrefix(check, "-") {
			return fault("checks", "%q is not a command: if it is a test in brackets, quote it", brief(check))
		}
	}
	return nil
}
