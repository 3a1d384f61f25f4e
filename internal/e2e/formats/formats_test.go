package formats

import (
	"bytes"
	"compress/gzip"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
	"dogged/workflows"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

const bundle = "repository.bundle"

var databases = []string{"ledger.db", "temporal.db"}

// configure gives a workspace its agent, which fails once, asks leave once, and has one repair to make.
func configure(r *rig.Rig) {
	r.Configure(`on attempt && [ $DOGGED_APPROACH = AP-01 ] && exit 1
on attempt && [ ! -e asked ] && touch asked &&
	reply '{"status": "needs_approval", "approval": {"reason": "Publish it?", "command": "echo $DOGGED_TASK_ID >>$SCRATCH/published"}}'
on review && [ ! -e mended ] && reply '{"verdict": "reject", "findings": [{"id": "F1", "severity": "major", "summary": "Mend it."}]}'
on repair && touch mended
on discovery && reply '{"candidates": []}'
`+rig.Fixes, "sandbox: off", "factory: {theme: Scripted ideas}")
}

func eachFixture(t *testing.T, test func(t *testing.T, dir string)) {
	fixtures, err := os.ReadDir("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, fixtures)
	for _, fixture := range fixtures {
		t.Run(fixture.Name(), func(t *testing.T) { test(t, filepath.Join("testdata", fixture.Name())) })
	}
}

func unpack(t *testing.T, path string) []byte {
	packed, err := os.ReadFile(path)
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	data, err := io.ReadAll(reader)
	require.NoError(t, err)
	return data
}

func TestStoredWorkspaceResumes(t *testing.T) {
	eachFixture(t, func(t *testing.T, dir string) {
		r := rig.Bare(t, "repository")
		r.Git("init", "--quiet", "--initial-branch=main")
		r.Git("fetch", "--update-head-ok", r.WriteScratch(bundle, string(unpack(t, filepath.Join(dir, bundle+".gz")))), "refs/*:refs/*")
		r.Git("reset", "--hard")
		for _, name := range databases {
			gittest.Write(t, r.Dir, gittest.Files{".dogged/state/" + name: string(unpack(t, filepath.Join(dir, name+".gz")))})
		}
		configure(r)
		assert.Len(t, r.Show("finished").Attempts, 3)
		assert.NotEmpty(t, r.Status().FallbackLog)

		r.Up()
		temporal := r.Temporal()
		storedRun := temporal.GetWorkflow(t.Context(), "parked", "").GetRunID()
		r.Must("approve", "parked")

		shown := r.Await("parked", policy.Complete)
		assert.Len(t, shown.Attempts, 3)
		assert.Equal(t, []string{"parked"}, r.Lines("published"))
		assert.NoError(t, temporal.GetWorkflow(t.Context(), "parked", storedRun).Get(t.Context(), nil))
		assert.FileExists(t, historyPath(dir, "parked", storedRun), "it is the recorded run that went on")
		r.Must("retry", "finished")
		r.Await("finished", policy.Complete)
		r.Must("dispatch")
	})
}

func historyPath(dir, workflowID, runID string) string {
	return filepath.Join(dir, "histories", url.QueryEscape(workflowID)+"@"+runID+".json.gz")
}

func TestStoredHistoriesReplay(t *testing.T) {
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflow(workflows.Task)
	replayer.RegisterWorkflow(workflows.Repair)
	replayer.RegisterWorkflow(workflows.FallbackDispatcher)
	eachFixture(t, func(t *testing.T, dir string) {
		paths, err := filepath.Glob(filepath.Join(dir, "histories", "*.json.gz"))
		require.NoError(t, err)
		types := map[string]bool{}
		for _, path := range paths {
			escapedID, runID, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".json.gz"), "@")
			id, err := url.QueryUnescape(escapedID)
			require.NoError(t, err)
			history, err := client.HistoryFromJSON(bytes.NewReader(unpack(t, path)), client.HistoryJSONOptions{})
			require.NoError(t, err)
			types[history.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes().GetWorkflowType().GetName()] = true

			options := worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: id, RunID: runID}}
			assert.NoError(t, replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), history, options), path)
		}
		assert.Equal(t, map[string]bool{"Task": true, "Repair": true, "FallbackDispatcher": true}, types)
	})
}
