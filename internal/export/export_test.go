package export

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/internal/workspace"
)

// fields is a JSON object as a user's script sees it.
type fields map[string]json.RawMessage

func (f fields) names() []string { return slices.Collect(maps.Keys(f)) }

// press is an Exporter with one task, "a".
type press struct {
	*testing.T
	*Exporter
}

func newPress(t *testing.T, goal string) press {
	ws := &workspace.Workspace{Root: t.TempDir(), Home: t.TempDir()}
	require.NoError(t, ws.Init())
	gittest.Write(t, ws.Root, gittest.Files{config.FileName: "agents: {script: {kind: command, command: [sh]}}"})
	source, err := config.NewSource(ws.Root)
	require.NoError(t, err)
	books, err := ledger.Open(ws.LedgerPath())
	require.NoError(t, err)
	t.Cleanup(books.Close)
	spec := task.Spec{ID: "a", Goal: goal, Checks: task.List{goal}}
	require.NoError(t, books.Add([]ledger.NewTask{{Definition: ledger.Definition{Spec: spec}}}, time.Now()))
	return press{t, &Exporter{Workspace: ws, Ledger: books, Config: source}}
}

func (p press) record(r ledger.Record) {
	r.TaskID, r.Now = "a", time.Now()
	require.NoError(p, p.Ledger.Record(r))
	require.NoError(p, p.All())
}

// lines reads the objects in a file of the data folder.
func (p press) lines(name string) (objects []fields) {
	for line := range bytes.Lines([]byte(gittest.Read(p, p.Workspace.DataDir(), name))) {
		objects = append(objects, decoded[fields](p.T, line))
	}
	return objects
}

func decoded[T any](t *testing.T, data []byte) (value T) {
	require.NoError(t, json.Unmarshal(data, &value))
	return value
}

func TestAttemptsMoveWhenATaskEndsAndBackWhenItReopens(t *testing.T) {
	p := newPress(t, "g")
	p.record(ledger.Record{State: policy.Running, Rows: ledger.Rows{Attempts: []task.Attempt{{TaskID: "a", Iteration: 1}}}})
	rows := p.lines("attempt-log.jsonl")
	require.Len(t, rows, 1)
	assert.Subset(t, rows[0].names(), []string{"ts", "task_id", "approach_id", "iteration", "verdict", "note", "learning", "evidenceRef"})

	p.record(ledger.Record{State: policy.Failed})
	assert.Empty(t, p.lines("attempt-log.jsonl"))
	assert.Equal(t, rows, p.lines("attempts/a.jsonl"))
	assert.FileExists(t, filepath.Join(p.Workspace.Artifacts("a"), "result.md"))

	p.record(ledger.Record{State: policy.Queued})
	assert.Equal(t, rows, p.lines("attempt-log.jsonl"))
	assert.NoFileExists(t, p.path("attempts/a.jsonl"))
	assert.NoFileExists(t, filepath.Join(p.Workspace.Artifacts("a"), "result.md"))
}

func TestTheRegistrysFiles(t *testing.T) {
	p := newPress(t, "g")
	const file, empty = "factory-state.antipatterns.json", `{"version": 1, "entries": []}`
	require.NoError(t, p.All())
	assert.JSONEq(t, empty, gittest.Read(t, p.Workspace.DataDir(), file))

	p.record(ledger.Record{State: policy.Running, Rows: ledger.Rows{Failures: []task.Failure{{TS: time.Now(), TaskID: "a", Kind: "stall"}}}})
	entries := decoded[[]fields](t, p.lines(file)[0]["entries"])
	require.Len(t, entries, 1)
	assert.Subset(t, entries[0].names(), []string{"fingerprint", "task_type", "inputs_hash", "failure_kind", "first_seen", "last_seen", "count", "sample_evidence"})

	_, err := p.Ledger.UpdateRegistry(time.Now())
	require.NoError(t, err)
	require.NoError(t, p.All())
	assert.JSONEq(t, empty, gittest.Read(t, p.Workspace.DataDir(), file))
	assert.Equal(t, entries, p.lines("antipatterns-archive.jsonl"))
}

func TestTheDashboardStateKeepsItsPublicNames(t *testing.T) {
	p := newPress(t, "g")
	p.record(ledger.Record{State: policy.BlockedApproval, Pending: &task.Approval{ID: "a:1"}, Rows: ledger.Rows{Events: []task.Event{
		{Key: "1", Type: task.EventBlockerTest, Questions: &policy.Questions{}, Verdict: "escalated"},
		{Key: "2", Type: task.EventPersistence, Profile: policy.Standard, RequestedBy: "ci"},
		{Key: "3", Type: task.EventDiminishing, Metric: "checks", Trend: []float64{1}},
		{Key: "4", Type: task.EventApprovalAnswered, Decision: policy.Approve, By: "ci"},
		{Key: "5", Type: task.EventReview, Verdict: "pass"},
	}}})
	state := p.lines("dashboard-state.json")[0]
	for list, names := range map[string][]string{
		"tasks":                 {"id", "state", "phase"},
		"agents":                {"name"},
		"blockerGateLog":        {"ts", "task_id", "questions", "verdict"},
		"pendingApprovals":      {"id", "ts", "task_id", "reason", "bucket", "kind", "command", "browser"},
		"persistenceOverrides":  {"ts", "task_id", "profile", "requestedBy"},
		"diminishingReturnsLog": {"ts", "task_id", "metric", "trend"},
		"approvalLog":           {"decision", "by"},
		"criticLog":             {"verdict"},
	} {
		rows := decoded[[]fields](t, state[list])
		require.Len(t, rows, 1, list)
		assert.Subset(t, rows[0].names(), names, list)
	}
}

func TestTextStaysTextInTheResult(t *testing.T) {
	const text = "<img src=x> [link](y) __it__ | \x1b[2J\n\n### heading\n```\n> quote"
	p := newPress(t, text)
	p.record(ledger.Record{State: policy.Failed, Reason: text, Report: ledger.Report{Summary: text, Learning: text}, Rows: ledger.Rows{
		Attempts: []task.Attempt{{TaskID: "a", Iteration: 1, Note: text, Agent: text, Denied: []string{text}}},
		Events: []task.Event{
			{Key: "1", TaskID: "a", Type: task.EventReview, Message: text, Tests: []string{text}, Findings: []policy.Finding{{ID: text, Summary: text}}},
			{Key: "2", TaskID: "a", Type: task.EventAgentSwitch, From: "main", To: "spare", Trigger: policy.ConnectionError, Cause: text},
		},
	}})
	result, err := os.ReadFile(filepath.Join(p.Workspace.Artifacts("a"), ResultFile))
	require.NoError(t, err)
	var page bytes.Buffer
	require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(result, &page))
	assert.NotRegexp(t, "raw HTML|<a |<em>|<strong>it|<h3|<blockquote|\x1b", page.String())
	assert.Regexp(t, `from: main, to: spare, time: \S+, trigger: connection_error, cause: &lt;img`, page.String())
	assert.Contains(t, page.String(), "&gt; quote</td>\n</tr>")
}

func TestEveryStateSaysWhatToDoNext(t *testing.T) {
	for _, state := range policy.Queued.Options() {
		explanation := Explain(ledger.Task{ID: "a", State: state, Reason: "100% stuck"})
		require.NotEmpty(t, explanation.Next, state)
		assert.NotContains(t, explanation.Why, "%!", state)
		assert.Equal(t, state.Phase() == policy.Parked, slices.Contains(explanation.Next, "dogged approve a"), state)
	}
}
