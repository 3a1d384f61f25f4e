package server_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"dogged/internal/server"
	"dogged/internal/testkit/temporaltest"
)

const childDirVariable = "DOGGED_TEST_SERVER_DIR"

func TestMain(m *testing.M) {
	dir := os.Getenv(childDirVariable)
	if dir == "" {
		// The SDK's stock 10,000 would hide the server's memory behind the worker's.
		worker.SetStickyWorkflowCacheSize(500)
		os.Exit(m.Run())
	}
	if err := serveAsChild(dir); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// serveAsChild prints its address, then reads file size limits until its input
// ends. A limit fails writes as a full disk does.
func serveAsChild(dir string) error {
	s, err := server.Start(context.Background(), options(dir))
	if err != nil {
		return err
	}
	fmt.Println(s.Address())
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		return err
	}
	for {
		if _, err := fmt.Scanln(&limit.Cur); errors.Is(err, io.EOF) {
			return s.Stop()
		}
		fmt.Println(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	}
}

// child is a server in a process of its own.
type child struct {
	*exec.Cmd
	address string
	in      io.WriteCloser
	out     *bufio.Reader
}

func startChild(t testing.TB, dir string) *child {
	t.Helper()
	c := &child{Cmd: exec.Command(os.Args[0])}
	c.Env = []string{childDirVariable + "=" + dir}
	c.Stderr = t.Output()
	var err error
	c.in, err = c.StdinPipe()
	require.NoError(t, err)
	out, err := c.StdoutPipe()
	require.NoError(t, err)
	c.out = bufio.NewReader(out)
	require.NoError(t, c.Start())
	t.Cleanup(c.kill)
	c.address = c.readLine(t)
	require.Regexp(t, `^127\.0\.0\.1:\d+$`, c.address)
	return c
}

func (c *child) readLine(t testing.TB) string {
	line, err := c.out.ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line)
}

func (c *child) limitFiles(t testing.TB, bytes int) {
	fmt.Fprintln(c.in, strconv.Itoa(bytes))
	require.Equal(t, "<nil>", c.readLine(t))
}

func (c *child) kill() {
	_ = c.Process.Kill()
	_ = c.Wait()
}

func TestHeldWorkResumesAfterAKill(t *testing.T) {
	dir := t.TempDir()
	held := make(chan struct{})
	work := func(c client.Client) worker.Worker {
		w := worker.New(c, queue, worker.Options{})
		w.RegisterWorkflowWithOptions(func(ctx workflow.Context) (string, error) {
			ctx = workflow.WithHeartbeatTimeout(workflow.WithStartToCloseTimeout(ctx, time.Hour), 5*time.Second)
			return "resumed", workflow.ExecuteActivity(ctx, "agent").Get(ctx, nil)
		}, workflow.RegisterOptions{Name: "task"})
		w.RegisterActivityWithOptions(func(ctx context.Context) error {
			if activity.GetInfo(ctx).Attempt == 1 {
				close(held)
				<-t.Context().Done()
			}
			return nil
		}, activity.RegisterOptions{Name: "agent"})
		require.NoError(t, w.Start())
		return w
	}
	doomed := startChild(t, dir)
	c := temporaltest.Dial(t, doomed.address)
	w := work(c)
	begin(t, c, "task", "task")
	<-held
	_, err := server.Start(t.Context(), options(dir))
	require.ErrorIs(t, err, server.ErrRunning)
	doomed.kill()
	c.Close() // so that the worker does not wait to say goodbye
	w.Stop()

	c = temporaltest.Dial(t, temporaltest.Start(t, dir).Address())
	defer work(c).Stop()
	assert.Equal(t, "resumed", answerOf(t, c, "task"))
}

func TestFullDiskFailsWritesUntilThereIsRoom(t *testing.T) {
	process := startChild(t, t.TempDir())
	c := temporaltest.Dial(t, process.address)
	begin(t, c, "before", parked)

	process.limitFiles(t, 0)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: queue}, parked)
	require.Error(t, err)

	process.limitFiles(t, 1<<30)
	startWorker(t, c)
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		assert.NoError(collect, c.SignalWorkflow(t.Context(), "before", "", "answer", "kept"))
	}, patience, tick)
	assert.Equal(t, "kept", answerOf(t, c, "before"))
	require.NoError(t, process.in.Close())
	require.NoError(t, process.Wait())
}
