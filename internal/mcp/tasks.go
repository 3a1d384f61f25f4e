package mcp

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/starter"
)

// What one answer may hold, since it fills the assistant's context.
const (
	mostAttempts     = 10
	mostGoalLength   = 4_000
	mostResultLength = 16_000
)

type added struct {
	ID     string `json:"id"`
	Notice string `json:"notice,omitempty"`
}

func (s Server) add(ctx context.Context, project *starter.Project, spec task.Spec) (added, error) {
	if os.Getenv("DOGGED_TASK_ID") != "" {
		return added{}, errors.New("a task cannot add tasks, and this is running inside one")
	}
	batch, err := project.Check(ctx, []task.Spec{spec})
	if err != nil {
		return added{}, err
	}
	out := added{ID: batch.IDs[0]}
	mode, err := s.Change(ctx, project, func(s *starter.Starter) error { return s.Submit(ctx, batch, starter.Launch{}) })
	if mode != workspace.ModeUp {
		out.Notice = startUp
	}
	return out, err
}

type listInput struct {
	Phase  policy.Phase `json:"phase,omitempty" jsonschema:"Only tasks in this phase."`
	State  policy.State `json:"state,omitempty" jsonschema:"Only tasks in this state."`
	Search string       `json:"search,omitempty" jsonschema:"Only tasks whose id or title holds this text."`
	Limit  int          `json:"limit,omitempty" jsonschema:"The most tasks to return."`
	Offset int          `json:"offset,omitempty" jsonschema:"How many tasks to skip, for the next page."`
}

type listing struct {
	Tasks  []ledger.Task       `json:"tasks"`
	Counts []ledger.StateCount `json:"counts" jsonschema:"All the tasks that match, on any page, by state."`
	Notice string              `json:"notice,omitempty"`
}

func list(_ context.Context, project *starter.Project, in listInput) (listing, error) {
	filter := ledger.Filter{Phase: in.Phase, State: in.State, Search: in.Search, Limit: in.Limit, Offset: in.Offset}
	tasks, tasksErr := project.Ledger.Tasks(filter)
	counts, countsErr := project.Ledger.Counts(filter)
	return listing{Tasks: tasks, Counts: counts, Notice: noticeOf(project)}, errors.Join(tasksErr, countsErr)
}

type taskRef struct {
	ID string `json:"id" jsonschema:"The task's id."`
}

type shown struct {
	ledger.Task
	export.Explanation
	Goal            string         `json:"goal"`
	Summary         string         `json:"summary,omitempty"`
	PendingApproval *task.Approval `json:"pendingApproval,omitempty" jsonschema:"What the task asks of its owner."`
	Attempts        []task.Attempt `json:"attempts" jsonschema:"The latest iterations."`
	Result          string         `json:"result,omitempty" jsonschema:"The report of a task that has ended, in Markdown."`
	Notice          string         `json:"notice,omitempty"`
}

func show(_ context.Context, project *starter.Project, in taskRef) (shown, error) {
	d, err := project.Detail(in.ID)
	if err != nil {
		return shown{}, err
	}
	out := shown{
		Task: d.Task, Explanation: d.Explanation, Goal: task.Clip(d.Goal, mostGoalLength), Summary: d.Summary,
		PendingApproval: d.PendingApproval, Attempts: d.Attempts[max(0, len(d.Attempts)-mostAttempts):],
	}
	if d.Phase != policy.Ended {
		out.Notice = noticeOf(project)
		return out, nil
	}
	result, err := os.ReadFile(filepath.Join(project.Workspace.Artifacts(d.ID), export.ResultFile))
	if errors.Is(err, fs.ErrNotExist) { // it is written an instant after the end
		return out, nil
	}
	out.Result = task.Clip(string(result), mostResultLength)
	return out, err
}

type waitInput struct {
	taskRef
	Seconds int `json:"seconds,omitempty" jsonschema:"The longest to wait."`
}

func wait(ctx context.Context, project *starter.Project, in waitInput) (shown, error) {
	waiting, cancel := context.WithTimeout(ctx, time.Duration(in.Seconds)*time.Second)
	defer cancel()
	_, err := project.Follow(waiting, in.ID, 0, nil)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, starter.ErrNothingRunning) {
		return shown{}, err
	}
	return show(ctx, project, in.taskRef)
}
