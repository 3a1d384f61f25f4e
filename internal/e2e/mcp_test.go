package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/testkit/rig"
)

// assistant is the SDK's own client, on `dogged mcp`.
type assistant struct {
	*mcp.ClientSession
	t *testing.T
}

// toolAnswer has the fields of all the tools' answers.
type toolAnswer struct {
	export.Detail
	Notice, Result, Diff, Digest string
	NextOffset                   int `json:"next_offset"`
	Tasks                        []ledger.Task
	Counts                       []ledger.StateCount
}

func mcpProcess(t *testing.T, r *rig.Rig, env ...string) *exec.Cmd {
	cmd := exec.Command(rig.Binary(), "mcp", "-C", r.Dir)
	cmd.Dir, cmd.Env, cmd.Stderr = r.Scratch, slices.Concat(r.Env, env), t.Output()
	return cmd
}

func connectAssistant(t *testing.T, r *rig.Rig, env ...string) assistant {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: mcpProcess(t, r, env...), TerminateDuration: rig.Patience}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close(), "it exits 0 when its client leaves") })
	return assistant{session, t}
}

func (a assistant) text(tool, arguments string, fails bool) string {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(a.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	require.Equal(a.t, fails, result.IsError, text)
	return text
}

func (a assistant) call(tool, arguments string) (answer toolAnswer) {
	a.t.Helper()
	require.NoError(a.t, json.Unmarshal([]byte(a.text(tool, arguments, false)), &answer))
	return answer
}

func (a assistant) refusal(tool, arguments string) string {
	a.t.Helper()
	return a.text(tool, arguments, true)
}

func (a assistant) await(r *rig.Rig, id string) (answer toolAnswer) {
	r.Until("task "+id+" to rest", func() bool {
		answer = a.call("wait_task", fmt.Sprintf(`{"id": %q}`, id))
		return answer.Phase != policy.Working
	})
	return answer
}

func TestMCPClientAddsATaskAndReadsItsResult(t *testing.T) {
	r := newRig(t, `on attempt && await go && seq 20000 >done`)
	a := connectAssistant(t, r)
	assert.Empty(t, a.call("list_tasks", `{}`).Tasks)
	assert.NoDirExists(t, r.Dir+"/.dogged", "reading leaves no trace")
	r.Up() // the ledger is younger than the session

	added := a.call("add_task", `{"goal": "Count to 20,000", "checks": ["test -f done"], "persistence": "standard"}`)
	assert.Empty(t, added.Notice)
	assert.Equal(t, policy.Working, a.call("wait_task", fmt.Sprintf(`{"id": %q, "seconds": 1}`, added.ID)).Phase)
	r.Touch("go")
	done := a.await(r, added.ID)
	assert.Equal(t, policy.Complete, done.State)
	assert.Equal(t, policy.Standard, done.Profile)
	assert.Equal(t, "A scripted summary.", done.Summary)
	assert.Equal(t, r.Read(".dogged/artifacts/"+added.ID+"/result.md"), done.Result)
	assert.Contains(t, done.Next, "dogged merge "+added.ID)
	assert.Len(t, done.Attempts, 1)

	var parts []string
	for offset := 0; offset > 0 || parts == nil; {
		part := a.call("diff_task", fmt.Sprintf(`{"id": %q, "offset": %d}`, added.ID, offset))
		assert.LessOrEqual(t, len(part.Diff), 32<<10)
		parts, offset = append(parts, part.Diff), part.NextOffset
	}
	assert.Equal(t, r.Must("diff", added.ID).Stdout, strings.Join(parts, ""))
	assert.Contains(t, a.call("diff_task", fmt.Sprintf(`{"id": %q, "stat": true}`, added.ID)).Diff, "20000 insertions")
}

func TestMCPQueuesWithNothingRunning(t *testing.T) {
	r := newRig(t, rig.Fixes)
	a := connectAssistant(t, r)
	for _, id := range []string{"first", "second", "second"} {
		assert.Contains(t, a.call("add_task", fmt.Sprintf(`{"id": %q, "goal": "g"}`, id)).Notice, "dogged up")
	}
	assert.Nil(t, r.Status().Host, "it holds no host between calls")
	assert.Empty(t, r.Calls())

	page := a.call("list_tasks", `{"limit": 1, "offset": 1}`)
	require.Len(t, page.Tasks, 1)
	assert.Equal(t, "first", page.Tasks[0].ID)
	assert.Equal(t, []ledger.StateCount{{State: policy.Queued, Count: 2}}, page.Counts)
	assert.Empty(t, a.call("list_tasks", `{"phase": "ended"}`).Tasks)
	assert.Contains(t, a.call("wait_task", `{"id": "first"}`).Notice, "dogged up")
	assert.Contains(t, a.refusal("diff_task", `{"id": "first"}`), "branch")
}

func TestMCPNamesWhatIsWrongWithACall(t *testing.T) {
	r := newRig(t, rig.Fixes)
	a := connectAssistant(t, r)
	for _, c := range []struct{ tool, arguments, named string }{
		{"add_task", `{}`, "goal"},
		{"add_task", `{"goal": "g", "chekcs": ["true"]}`, "chekcs"},
		{"add_task", `{"goal": "g", "persistence": "stubborn"}`, "stubborn"},
		{"add_task", `{"goal": "g", "id": "../up"}`, "cannot be a task id"},
		{"add_task", `{"goal": "g", "executor_by": "nobody"}`, "nobody"},
		{"list_tasks", `{"limit": 100000}`, "limit"},
		{"show_task", `{"id": "missing"}`, `"missing" not found`},
		{"wait_task", `{"id": "missing"}`, `"missing" not found`},
	} {
		assert.Contains(t, a.refusal(c.tool, c.arguments), c.named)
	}
	inside := connectAssistant(t, r, "DOGGED_TASK_ID=other")
	assert.Contains(t, inside.refusal("add_task", `{"goal": "g"}`), "a task cannot add tasks")
	assert.Empty(t, inside.call("list_tasks", `{}`).Tasks)
}

func TestMCPShowsAnApprovalAndCannotAnswerIt(t *testing.T) {
	r := newRig(t, asksToFinish)
	r.Expect(3, "run", "Publish", "--id=publish", checkDone)
	a := connectAssistant(t, r)
	assert.Equal(t, "touch done", a.call("show_task", `{"id": "publish"}`).PendingApproval.Command)
	assert.Contains(t, a.call("digest", `{}`).Digest, "dogged approve publish:1")

	var writers []string
	for tool, err := range a.Tools(t.Context(), nil) {
		require.NoError(t, err)
		if tool.Annotations == nil || !tool.Annotations.ReadOnlyHint {
			writers = append(writers, tool.Name)
		}
	}
	assert.Equal(t, []string{"add_task"}, writers)
}

func TestMCPPrintsOnlyProtocol(t *testing.T) {
	r := newRig(t, rig.Fixes)
	cmd := mcpProcess(t, r)
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	// With nothing running, adding starts and stops a Temporal server in this very process.
	fmt.Fprint(stdin, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"add_task","arguments":{"id":"raw","goal":"g"}}}
`)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var message struct {
			JSONRPC string
			ID      int
		}
		assert.NoError(t, json.Unmarshal(lines.Bytes(), &message), lines.Text())
		assert.Equal(t, "2.0", message.JSONRPC)
		if message.ID != 1 {
			stdin.Close()
		}
	}
	require.NoError(t, cmd.Wait())
	assert.Equal(t, policy.Queued, r.Show("raw").State)
}
