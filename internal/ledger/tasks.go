package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// Task is a task's row in a list.
type Task struct {
	ID string `json:"id"`
	// Title is the start of the goal.
	Title      string          `json:"title"`
	State      policy.State    `json:"state"`
	Phase      policy.Phase    `json:"phase"`
	Reason     string          `json:"reason"`
	Class      policy.Class    `json:"class"`
	Profile    policy.Profile  `json:"profile"`
	Priority   policy.Priority `json:"priority"`
	Iterations int             `json:"iterations"`
	Budget     int             `json:"max_iterations"`
	ApproachID string          `json:"approach_id"`
	Branch     string          `json:"branch"`
	Commit     string          `json:"commit"`
	// Lane is the lane that the task works for, or 0 for a user's task.
	Lane policy.Lane `json:"lane,omitempty"`
	// MergedAs is the commit that `dogged merge` made.
	MergedAs string    `json:"merged_as,omitempty"`
	CostUSD  float64   `json:"cost_usd"`
	Added    time.Time `json:"added"`
	Updated  time.Time `json:"updated"`
	Ended    time.Time `json:"ended,omitzero"`

	ContentHash string `json:"-"`
	// RunID is the workflow run that last recorded; empty until one has.
	RunID string `json:"-"`
	// StaleFiles is not 0 while the task's exported files are behind.
	StaleFiles int `json:"-"`
}

// Outcome returns how the task ended.
func (t Task) Outcome() task.Outcome {
	return task.Outcome{State: t.State, Reason: t.Reason, Branch: t.Branch, Commit: t.Commit}
}

const selectTasks = `SELECT id, title, state, phase, reason, class, profile, priority, iterations, budget, approach_id,
	iif(lane IN (0, 6), '` + task.BranchPrefix + `' || id, ''), commit_id, lane, merged_as, cost_usd, added, updated, ended, content_hash, run_id, stale_files FROM tasks `

func taskColumns(t *Task) []any {
	// Plain string pointers spare database/sql its reflection, which counts over 10,000 rows.
	return []any{
		&t.ID, &t.Title, (*string)(&t.State), (*string)(&t.Phase), &t.Reason, (*string)(&t.Class), (*string)(&t.Profile),
		(*string)(&t.Priority), &t.Iterations, &t.Budget, &t.ApproachID, &t.Branch, &t.Commit, (*int)(&t.Lane), &t.MergedAs, &t.CostUSD,
		timeColumn{&t.Added}, timeColumn{&t.Updated}, timeColumn{&t.Ended}, &t.ContentHash, &t.RunID, &t.StaleFiles,
	}
}

// Task returns the task with this id, in any letter case.
func (l *Ledger) Task(id string) (Task, error) {
	t, err := one(l.readers, taskColumns, selectTasks+"WHERE id = ? COLLATE NOCASE", id)
	if errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("task %q %w: `dogged status` lists the tasks", id, err)
	}
	return t, err
}

// isRoutine picks the ended tasks of any lane but the pilot.
const isRoutine = "(lane NOT IN (0, 6) AND phase = 'ended')"

// Filter picks tasks. Its zero value picks all but the lanes' routine tasks that have ended, which
// would soon drown the rest.
type Filter struct {
	// Routine picks those too.
	Routine bool
	Phase   policy.Phase
	State   policy.State
	// Search is text that the id or the title must hold.
	Search string
	// Since leaves out tasks that last changed before it.
	Since time.Time
	// Limit of 0 is no limit.
	Limit, Offset int
}

func (f Filter) where() (string, []any) {
	conditions, args := []string{"TRUE"}, []any{}
	if !f.Routine {
		conditions = []string{"NOT " + isRoutine}
	}
	add := func(set bool, condition string, arg any) {
		if set {
			conditions, args = append(conditions, condition), append(args, arg)
		}
	}
	add(f.Phase != "", "phase = ?", f.Phase)
	add(f.State != "", "state = ?", f.State)
	add(f.Search != "", "instr(lower(id || ' ' || title), lower(?))", f.Search)
	add(!f.Since.IsZero(), "updated >= ?", f.Since.UnixMilli())
	return "WHERE " + strings.Join(conditions, " AND "), args
}

// Tasks lists tasks, the newest first; within one phase, the one that changed last.
func (l *Ledger) Tasks(f Filter) ([]Task, error) {
	where, args := f.where()
	order, limit := "seq DESC", -1
	if f.Phase != "" {
		order = "updated DESC"
	}
	if f.Limit > 0 {
		limit = f.Limit
	}
	return all(l.readers, taskColumns, selectTasks+where+" ORDER BY "+order+" LIMIT ? OFFSET ?", append(args, limit, f.Offset)...)
}

// StateCount is how many tasks are in one state.
type StateCount struct {
	State policy.State `json:"state"`
	Count int          `json:"count"`
}

// Counts counts the tasks that a filter picks, by state.
func (l *Ledger) Counts(f Filter) ([]StateCount, error) {
	where, args := f.where()
	return all(l.readers, func(c *StateCount) []any { return []any{&c.State, &c.Count} },
		"SELECT state, count(*) FROM tasks "+where+" GROUP BY state", args...)
}

// UnfinishedTwin returns the newest task with this content that has not ended.
func (l *Ledger) UnfinishedTwin(contentHash string) (Task, error) {
	return one(l.readers, taskColumns, selectTasks+"WHERE content_hash = ? AND +phase != 'ended' ORDER BY seq DESC", contentHash)
}

// Unstarted lists, oldest first, the tasks added before a time whose workflow has never run.
func (l *Ledger) Unstarted(before time.Time) ([]Task, error) {
	return all(l.readers, taskColumns, selectTasks+"WHERE run_id = '' AND +phase != 'ended' AND added <= ? ORDER BY seq", before.UnixMilli())
}

// Unfinished lists the ids of the tasks whose workflow has begun and not ended.
func (l *Ledger) Unfinished() ([]string, error) {
	return all(l.readers, value[string], "SELECT id FROM tasks WHERE phase IN ('working', 'parked') AND run_id != '' ORDER BY seq")
}

// Definition is what a task was asked to do, with the config's defaults applied.
type Definition struct {
	Spec       task.Spec `json:"spec"`
	BaseCommit string    `json:"base_commit"`
	Job        task.Job  `json:"job,omitzero"`
}

// Definition returns a task's definition.
func (l *Ledger) Definition(id string) (Definition, error) {
	return one(l.readers, func(d *Definition) []any {
		return []any{jsonColumn[task.Spec]{&d.Spec}, &d.BaseCommit, jsonColumn[task.Job]{&d.Job}}
	}, "SELECT data, base_commit, job FROM task_specs WHERE task_id = ?", id)
}

// Report is the reporter's account of a task.
type Report struct {
	Summary  string `json:"summary"`
	Learning string `json:"learning"`
}

// Report returns a task's report, which is empty until the reporter has run.
func (l *Ledger) Report(id string) (Report, error) {
	return oneOrZero(l.readers, func(r *Report) []any { return []any{&r.Summary, &r.Learning} },
		"SELECT summary, learning FROM task_progress WHERE task_id = ?", id)
}

// Progress returns the workflow's state as last recorded, or nil.
func (l *Ledger) Progress(id string) (json.RawMessage, error) {
	return oneOrZero(l.readers, asIs, "SELECT data FROM task_progress WHERE task_id = ?", id)
}

// NewTask is a task to add.
type NewTask struct {
	Definition
	ContentHash string
	Profile     policy.Profile
	Budget      int
}

// ErrTaken matches the error for an id that a task with other content has.
var ErrTaken = errors.New("is taken by a task with other content")

// Add queues all of the tasks or none. One that is there already, with the same content, is left
// as it is.
func (l *Ledger) Add(tasks []NewTask, now time.Time) error {
	return l.write(l.durable, func(t *tx) {
		for i, n := range tasks {
			// A millisecond each keeps a file's order in the tasks' ages.
			t.add(n, now.Add(time.Duration(i+1-len(tasks))*time.Millisecond))
		}
		t.exec("UPDATE factory SET data = json_remove(data, '$.idle') WHERE data ->> 'idle'")
	})
}

func (t *tx) add(n NewTask, now time.Time) {
	spec := n.Spec
	if !t.exec(`INSERT INTO tasks (id, title, content_hash, class, profile, priority, state, phase, budget, added, updated, lane)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?10, ?10, ?11) ON CONFLICT DO NOTHING`,
		spec.ID, spec.Title(), n.ContentHash, spec.Class, n.Profile, spec.Priority, policy.Queued, policy.Working, n.Budget, now.UnixMilli(), n.Job.Lane) {
		hash, err := oneOrZero(t, value[string], "SELECT content_hash FROM tasks WHERE id = ?", spec.ID)
		if t.fail(err); hash != n.ContentHash {
			t.fail(fmt.Errorf("the id %s %w", spec.ID, ErrTaken))
		}
		return
	}
	t.exec("INSERT INTO task_specs VALUES (?, ?, ?, ?)", spec.ID, n.BaseCommit, asJSON(spec), asJSON(n.Job))
	for position, after := range spec.After {
		t.exec("INSERT INTO predecessors VALUES (?, ?, ?)", spec.ID, position, after)
	}
	t.event(task.Event{Key: "added", TS: now, Type: task.EventAdded, TaskID: spec.ID, Message: "added"})
}

// Merged records the commit that `dogged merge` made of a task.
func (l *Ledger) Merged(id, commit string, now time.Time) error {
	return l.write(l.durable, func(t *tx) {
		t.exec("UPDATE tasks SET merged_as = ?, updated = ? WHERE id = ?", commit, now.UnixMilli(), id)
		t.event(task.Event{Key: "merged:" + commit, TS: now, Type: task.EventMerged, TaskID: id, Message: "merged as " + task.ShortCommit(commit)})
	})
}

// WithStaleFiles lists the tasks whose exported files are behind.
func (l *Ledger) WithStaleFiles() ([]Task, error) {
	return all(l.readers, taskColumns, selectTasks+"WHERE stale_files > 0")
}

// Exported notes that a task's files show it as given, unless it has changed again since.
func (l *Ledger) Exported(exported Task) error {
	return l.write(l.quick, func(t *tx) {
		t.exec("UPDATE tasks SET stale_files = 0 WHERE id = ? AND stale_files = ?", exported.ID, exported.StaleFiles)
	})
}
