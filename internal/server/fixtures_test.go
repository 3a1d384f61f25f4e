package server_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const (
	queue = "dogged"
	// patience bounds waits that take milliseconds on an idle machine.
	patience = time.Minute
	tick     = 20 * time.Millisecond
)

func nothing(context.Context) error { return nil }

// steps runs n empty activities in a row.
func steps(ctx workflow.Context, n int) error {
	ctx = workflow.WithStartToCloseTimeout(ctx, 5*time.Second)
	for range n {
		if err := workflow.ExecuteActivity(ctx, nothing).Get(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// parked waits for an answer, by signal or update, and returns it.
func parked(ctx workflow.Context) (string, error) {
	var answer string
	err := workflow.SetUpdateHandler(ctx, "answer", func(_ workflow.Context, text string) (string, error) {
		answer = text
		return "got " + text, nil
	})
	if err != nil {
		return "", err
	}
	workflow.Go(ctx, func(ctx workflow.Context) { workflow.GetSignalChannel(ctx, "answer").Receive(ctx, &answer) })
	err = workflow.Await(ctx, func() bool { return answer != "" })
	return answer, err
}

func nap(ctx workflow.Context, d time.Duration) error { return workflow.Sleep(ctx, d) }

func startWorker(t testing.TB, c client.Client) worker.Worker {
	t.Helper()
	w := worker.New(c, queue, worker.Options{MaxConcurrentActivityExecutionSize: 8})
	w.RegisterWorkflow(steps)
	w.RegisterWorkflow(parked)
	w.RegisterWorkflow(nap)
	w.RegisterActivity(nothing)
	require.NoError(t, w.Start())
	t.Cleanup(w.Stop)
	return w
}

func begin(t testing.TB, c client.Client, id string, definition any, args ...any) client.WorkflowRun {
	t.Helper()
	run, err := c.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: id, TaskQueue: queue}, definition, args...)
	require.NoError(t, err)
	return run
}

func finish(t testing.TB, c client.Client, definition any, args ...any) {
	t.Helper()
	require.NoError(t, begin(t, c, "", definition, args...).Get(t.Context(), nil))
}

func answerOf(t testing.TB, c client.Client, id string) (answer string) {
	t.Helper()
	require.NoError(t, c.GetWorkflow(t.Context(), id, "").Get(t.Context(), &answer))
	return answer
}
