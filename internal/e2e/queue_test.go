package e2e

import (
	"fmt"
	"slices"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/rig"
)

// queueFile adds the tasks of a YAML text, and returns their ids.
func queueFile(r *rig.Rig, tasks string) []string {
	r.T.Helper()
	return strings.Fields(r.Must("add", taskFile(r, tasks)).Stdout)
}

// taskFile writes a task file outside the repository, and returns its path.
func taskFile(r *rig.Rig, tasks string) string { return r.WriteScratch("tasks.yaml", tasks) }

// numberedTasks is a task file of n tasks, prefix-1 and so on, that rig.Fixes completes.
func numberedTasks(prefix string, n int, fields string) string {
	var tasks strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&tasks, "- {id: %s-%d, goal: Do %[1]s %[2]d, checks: [test -f done], %s}\n", prefix, i, fields)
	}
	return tasks.String()
}

// callsFor returns one task's scripted runs: of these steps, or else all.
func callsFor(r *rig.Rig, id string, steps ...string) []rig.Call {
	return slices.DeleteFunc(r.Calls(steps...), func(c rig.Call) bool { return c.TaskID != id })
}

// awaitAttempts waits until a task's executor has been started n times.
func awaitAttempts(r *rig.Rig, id string, n int) {
	r.T.Helper()
	r.Until(fmt.Sprintf("attempt %d of %s", n, id), func() bool { return len(callsFor(r, id, "attempt")) >= n })
}

// awaitReason waits until a task's reason holds this text.
func awaitReason(r *rig.Rig, id, reason string) {
	r.T.Helper()
	r.Until(id+" to say: "+reason, func() bool { return strings.Contains(r.Show(id).Reason, reason) })
}

// pluck maps a list.
func pluck[T, F any](items []T, field func(T) F) []F {
	var fields []F
	for _, item := range items {
		fields = append(fields, field(item))
	}
	return fields
}

func stepsOf(calls []rig.Call) []string {
	return pluck(calls, func(c rig.Call) string { return c.Step })
}

func agentsOf(calls []rig.Call) []string {
	return pluck(calls, func(c rig.Call) string { return c.Agent })
}

func approachesOf(calls []rig.Call) []string {
	return pluck(calls, func(c rig.Call) string { return c.Approach })
}

func verdictsOf(rows []task.Attempt) []policy.Verdict {
	return pluck(rows, func(a task.Attempt) policy.Verdict { return a.Verdict })
}
