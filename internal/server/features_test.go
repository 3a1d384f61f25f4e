package server_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"dogged/internal/testkit/temporaltest"
)

func awaitListed(t *testing.T, c client.Client, query string, want ...string) {
	t.Helper()
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		list, err := c.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: query})
		require.NoError(collect, err)
		var ids []string
		for _, execution := range list.GetExecutions() {
			ids = append(ids, execution.GetExecution().GetWorkflowId())
		}
		assert.ElementsMatch(collect, want, ids)
	}, patience, tick, query)
}

func TestFiltersFindKeywordsOldAndNew(t *testing.T) {
	dir := t.TempDir()
	label := func(c client.Client, id, keyword string) {
		_, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{
			ID: id, TaskQueue: queue,
			TypedSearchAttributes: temporal.NewSearchAttributes(temporal.NewSearchAttributeKeyKeyword(keyword).ValueSet("x")),
		}, parked)
		require.NoError(t, err)
	}
	first := temporaltest.Start(t, dir, "State")
	label(temporaltest.Dial(t, first.Address()), "old", "State")
	require.NoError(t, first.Stop())

	c := temporaltest.Dial(t, temporaltest.Start(t, dir, "Class", "State").Address())
	label(c, "new", "Class")
	awaitListed(t, c, "State = 'x'", "old")
	awaitListed(t, c, "Class = 'x'", "new")
	awaitListed(t, c, "State IS NULL AND WorkflowType = 'parked'", "new")
}

func TestUpdateWithStartAndMetadata(t *testing.T) {
	c := temporaltest.New(t)
	startWorker(t, c)
	update, err := c.UpdateWithStartWorkflow(t.Context(), client.UpdateWithStartWorkflowOptions{
		StartWorkflowOperation: c.NewWithStartWorkflowOperation(client.StartWorkflowOptions{
			ID: "task", TaskQueue: queue, StaticSummary: "the goal",
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_FAIL,
		}, parked),
		UpdateOptions: client.UpdateWorkflowOptions{
			UpdateName: "answer", Args: []any{"yes"}, WaitForStage: client.WorkflowUpdateStageCompleted,
		},
	})
	require.NoError(t, err)
	var reply string
	require.NoError(t, update.Get(t.Context(), &reply))
	assert.Equal(t, "got yes", reply)

	description, err := c.DescribeWorkflowExecution(t.Context(), "task", "")
	require.NoError(t, err)
	config := description.GetExecutionConfig()
	assert.JSONEq(t, `"the goal"`, string(config.GetUserMetadata().GetSummary().GetData()))
	assert.Equal(t, 5*time.Second, config.GetDefaultWorkflowTaskTimeout().AsDuration())
}

func schedule(t *testing.T, c client.Client, cron string) client.ScheduleHandle {
	t.Helper()
	handle, err := c.ScheduleClient().Create(t.Context(), client.ScheduleOptions{
		ID:      "sweeps",
		Spec:    client.ScheduleSpec{CronExpressions: []string{cron}},
		Action:  &client.ScheduleWorkflowAction{ID: "sweep", Workflow: parked, TaskQueue: queue},
		Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP,
	})
	require.NoError(t, err)
	return handle
}

func awaitSchedule(t *testing.T, handle client.ScheduleHandle, holds func(client.ScheduleInfo) bool) (info client.ScheduleInfo) {
	t.Helper()
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		description, err := handle.Describe(t.Context())
		require.NoError(collect, err)
		info = description.Info
		assert.True(collect, holds(info), "%+v", info)
	}, patience, tick)
	return info
}

func TestCronSkipsTicksWhileItsRunIsOpen(t *testing.T) {
	handle := schedule(t, temporaltest.New(t), "* * * * * * *")
	info := awaitSchedule(t, handle, func(info client.ScheduleInfo) bool {
		return info.NumActionsSkippedOverlap > 0 && len(info.RunningWorkflows) > 0
	})
	assert.Len(t, info.RunningWorkflows, 1)
}

func TestBufferedTriggerRunsAfterTheOpenRunAndARestart(t *testing.T) {
	dir := t.TempDir()
	s := temporaltest.Start(t, dir)
	handle := schedule(t, temporaltest.Dial(t, s.Address()), "0 0 29 2 *")
	buffer := client.ScheduleTriggerOptions{Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE}
	require.NoError(t, handle.Trigger(t.Context(), buffer))
	first := awaitSchedule(t, handle, func(info client.ScheduleInfo) bool { return len(info.RunningWorkflows) == 1 }).RunningWorkflows[0]
	require.NoError(t, handle.Trigger(t.Context(), buffer))
	require.NoError(t, s.Stop())

	c := temporaltest.Dial(t, temporaltest.Start(t, dir).Address())
	startWorker(t, c)
	require.NoError(t, c.SignalWorkflow(t.Context(), first.WorkflowID, "", "answer", "done"))
	awaitSchedule(t, c.ScheduleClient().GetHandle(t.Context(), "sweeps"), func(info client.ScheduleInfo) bool {
		return len(info.RunningWorkflows) == 1 && info.RunningWorkflows[0] != first
	})
}

const agents = "agents"

var (
	priorityKeys = []int{5, 3, 4, 1, 3, 2, 5, 1, 3, 2}
	// Each id is a task's priority key and its place in priorityKeys.
	priorityOrder = []string{"1.3", "1.7", "2.5", "2.9", "3.1", "3.4", "3.8", "4.2", "5.0", "5.6"}
)

func TestPriorityOrdersTheBacklogThenAge(t *testing.T) {
	c := temporaltest.New(t)
	fillBacklog(t, c)
	assert.Equal(t, priorityOrder, drainBacklog(t, c))
}

func TestPriorityHoldsAfterARestart(t *testing.T) {
	dir := t.TempDir()
	s := temporaltest.Start(t, dir)
	fillBacklog(t, temporaltest.Dial(t, s.Address()))
	require.NoError(t, s.Stop())
	assert.Equal(t, priorityOrder, drainBacklog(t, temporaltest.Dial(t, temporaltest.Start(t, dir).Address())))
}

func fillBacklog(t *testing.T, c client.Client) {
	w := worker.New(c, queue, worker.Options{})
	w.RegisterWorkflowWithOptions(func(ctx workflow.Context, key int) error {
		return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			TaskQueue: agents, StartToCloseTimeout: patience, Priority: temporal.Priority{PriorityKey: key},
		}), "agent").Get(ctx, nil)
	}, workflow.RegisterOptions{Name: "task"})
	require.NoError(t, w.Start())
	defer w.Stop()

	for age, key := range priorityKeys {
		begin(t, c, fmt.Sprintf("%d.%d", key, age), "task", key)
		awaitBacklog(t, c, agents, age+1)
	}
}

func drainBacklog(t *testing.T, c client.Client) (order []string) {
	ran := make(chan string, len(priorityKeys))
	slot := worker.New(c, agents, worker.Options{MaxConcurrentActivityExecutionSize: 1})
	slot.RegisterActivityWithOptions(func(ctx context.Context) error {
		ran <- activity.GetInfo(ctx).WorkflowExecution.ID
		return nil
	}, activity.RegisterOptions{Name: "agent"})
	require.NoError(t, slot.Start())
	defer slot.Stop()
	for range priorityKeys {
		order = append(order, <-ran)
	}
	return order
}

func awaitBacklog(t *testing.T, c client.Client, name string, want int) {
	t.Helper()
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		reply, err := c.WorkflowService().DescribeTaskQueue(t.Context(), &workflowservice.DescribeTaskQueueRequest{
			Namespace: temporaltest.Namespace, TaskQueue: &taskqueue.TaskQueue{Name: name},
			TaskQueueType: enums.TASK_QUEUE_TYPE_ACTIVITY, ReportStats: true,
		})
		require.NoError(collect, err)
		assert.EqualValues(collect, want, reply.GetStats().GetApproximateBacklogCount())
	}, patience, tick)
}
