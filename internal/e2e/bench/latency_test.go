package bench

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/rig"
)

const samples = 11

func BenchmarkFirstAgentCall(b *testing.B) {
	r := newRig(b, 10, `[ "$DOGGED_STEP" = attempt ] && `+stamp("attempts"))
	sample := func(int) time.Duration {
		began := time.Now()
		r.Must("run", "Count", "--check", checkCount(1))
		calls := stamps(r, "attempts")
		return calls[len(calls)-1].Sub(began)
	}
	report(b, sample(0), "new-workspace")
	report(b, median(samples, sample), "nothing-running")
	r.Up()
	report(b, median(samples, sample), "under-up")
}

type authorization string

func (a authorization) GetHeaders(context.Context) (map[string]string, error) {
	return map[string]string{"authorization": string(a)}, nil
}

func dial(r *rig.Rig) client.Client {
	exported := regexp.MustCompile(`='(.*)'`).FindAllStringSubmatch(r.Must("env").Stdout, -1)
	c, err := client.Dial(client.Options{
		HostPort: exported[0][1], HeadersProvider: authorization(exported[2][1]), Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	})
	require.NoError(r.T, err)
	r.T.Cleanup(c.Close)
	return c
}

// asksOnce is the lines of an agent whose task parks at its first run, if its id starts with "ask".
const asksOnce = `case $DOGGED_TASK_ID in ask*) [ -e asked ] || {
	: >asked; echo '{"status": "needs_approval", "approval": {"reason": "May I?"}}'; exit; } ;; esac
`

func BenchmarkApproval(b *testing.B) {
	r := newRig(b, 10, asksOnce+`[ "$DOGGED_STEP" = attempt ] && `+stamp("resumed"))
	r.Up()
	temporal := dial(r)
	report(b, median(samples, func(i int) time.Duration {
		id := fmt.Sprint("ask-", i)
		r.Expect(3, "run", "Count", "--id", id, "--check", checkCount(1))
		answer := task.Answer{ID: r.Show(id).PendingApproval.ID, Decision: policy.Approve}
		sent := time.Now()
		require.NoError(b, temporal.SignalWorkflow(b.Context(), id, "", "approval", answer))
		r.Until("the agent to start", func() bool { return len(r.Lines("resumed")) > i })
		r.Await(id, policy.Complete)
		return stamps(r, "resumed")[i].Sub(sent)
	}), "signal-to-agent")
}

func BenchmarkFailover(b *testing.B) {
	r := newRig(b, 10, "")
	r.Write("dogged.yaml", "agents:\n"+
		agentEntry(r, "dead", stamp("failed")+"; echo 'connection refused' >&2; exit 1")+
		agentEntry(r, "spare", `[ "$DOGGED_STEP" = attempt ] && `+stamp("spare"))+
		"roles: {executor: {agent: dead, fallback: spare}, critic: {agent: spare}, reporter: {agent: spare}}\ncool_down: 1ms\nmax_cool_down: 1ms\n")
	report(b, median(samples, func(i int) time.Duration {
		r.Must("run", "Count", "--check", checkCount(1))
		return stamps(r, "spare")[i].Sub(stamps(r, "failed")[i])
	}), "exit-to-fallback")
}

func BenchmarkAdd(b *testing.B) {
	r := newRig(b, 10, "")
	file, _ := writeTasks(r, "task", 1_000, checkCount(1))
	report(b, timed(func() { r.Must("add", file) }), "1000-tasks")
	require.Empty(b, r.Git("branch", "--list", "dogged/*"), "no worktree is made before a task starts")
}
