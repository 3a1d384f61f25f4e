package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/workflows"
)

// These duties are for tasks that the ledger holds to be unfinished, and that have no open workflow.

const tasksQuery = "WorkflowType = '" + workflows.TaskType + "' AND "

// concludeTerminated ends the tasks whose workflows were ended from outside, and their agents.
func (s *steward) concludeTerminated(ctx context.Context) error {
	// Temporal's lists lag behind, and an outside service has its own clock.
	next := time.Now().Add(-time.Minute)
	query := tasksQuery + "ExecutionStatus IN ('Terminated', 'TimedOut')"
	if !s.terminatedSince.IsZero() {
		query += fmt.Sprintf(" AND CloseTime > '%s'", s.terminatedSince.UTC().Format(time.RFC3339))
	}
	ids, err := s.list(ctx, query)
	for _, id := range ids {
		t, latest, lookErr := s.orphan(ctx, id)
		if err = errors.Join(err, lookErr); t != nil && wasEndedFromOutside(latest) {
			err = errors.Join(err, s.conclude(ctx, *t, latest))
		}
	}
	if err == nil {
		s.terminatedSince = next
	}
	return err
}

func wasEndedFromOutside(latest *workflow.WorkflowExecutionInfo) bool {
	return latest.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED || latest.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_TIMED_OUT
}

func (s *steward) conclude(ctx context.Context, t ledger.Task, latest *workflow.WorkflowExecutionInfo) error {
	saved, err := s.Ledger.Progress(t.ID)
	if err != nil {
		return err
	}
	t.RunID = latest.GetExecution().GetRunId()
	record, err := workflows.Terminated(t, saved, "terminated from Temporal", time.Now().UTC())
	if err != nil {
		return err
	}
	return s.Records.Record(ctx, record)
}

// resumeLost gives a new workflow to each task whose own is gone: the ledger was restored from a
// backup, or the workspace has moved to another Temporal service. Once per start is enough.
func (s *steward) resumeLost(ctx context.Context) error {
	if s.resumed {
		return nil
	}
	const running = tasksQuery + "ExecutionStatus = 'Running'"
	unfinished, err := s.Ledger.Unfinished()
	if s.resumed = err == nil && len(unfinished) == 0; s.resumed || err != nil {
		return err
	}
	count, err := s.Client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: running})
	if s.resumed = err == nil && count.GetCount() == int64(len(unfinished)); s.resumed || err != nil {
		return err
	}
	open, err := s.list(ctx, running)
	if err != nil {
		return err
	}
	slices.Sort(open)
	for _, id := range unfinished {
		if _, isOpen := slices.BinarySearch(open, id); isOpen {
			continue
		}
		t, latest, lookErr := s.orphan(ctx, id)
		if err = errors.Join(err, lookErr); t != nil && !wasEndedFromOutside(latest) {
			err = errors.Join(err, s.Revive(ctx, *t))
		}
	}
	s.resumed = err == nil
	return err
}

// orphan returns the task if it is unfinished and has no open workflow, with its latest run, if any.
func (s *steward) orphan(ctx context.Context, id string) (*ledger.Task, *workflow.WorkflowExecutionInfo, error) {
	before, err := s.Ledger.Task(id)
	if errors.Is(err, ledger.ErrNotFound) || before.ID != id || before.Phase == policy.Ended {
		return nil, nil, nil
	}
	described, err := s.Client.DescribeWorkflowExecution(ctx, id, "")
	if _, gone := errors.AsType[*serviceerror.NotFound](err); err != nil && !gone {
		return nil, nil, err
	}
	latest := described.GetWorkflowExecutionInfo()
	// It may have ended by itself, or even been retried, since the ledger was read.
	t, err := s.Ledger.Task(id)
	if err != nil || t.Phase == policy.Ended || t.RunID != before.RunID || latest.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return nil, nil, err
	}
	return &t, latest, nil
}

func (s *steward) list(ctx context.Context, query string) (ids []string, err error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: query}
	for {
		page, err := s.Client.ListWorkflow(ctx, request)
		for _, execution := range page.GetExecutions() {
			ids = append(ids, execution.GetExecution().GetWorkflowId())
		}
		if request.NextPageToken = page.GetNextPageToken(); err != nil || len(request.NextPageToken) == 0 {
			return ids, err
		}
	}
}
