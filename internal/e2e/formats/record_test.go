//go:build record

package formats

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/api/workflowservice/v1"

	"dogged/internal/policy"
	"dogged/internal/sqlconn"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

var name = flag.String("name", "", "the new fixture's folder in testdata")

func TestRecord(t *testing.T) {
	dir := filepath.Join("testdata", *name)
	require.NoDirExists(t, dir, "a fixture is never replaced")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "histories"), 0o755))
	r := rig.New(t, gittest.Files{".gitignore": "dogged.yaml\n"})
	r.Env = append(r.Env, "USER=scripted")
	configure(r)
	up := r.Up()

	r.Expect(3, "run", "Get finished", "--id=finished", "--check=test -f done")
	r.Must("cancel", "finished")
	r.Must("retry", "finished", "--note=Ask again.")
	r.Await("finished", policy.Complete)
	r.Expect(3, "run", "Get approved", "--id=approved", "--check=test -f done")
	r.Must("approve", "approved")
	r.Await("approved", policy.Complete)
	r.Expect(3, "run", "Stay parked", "--id=parked", "--check=test -f done")
	r.Must("dispatch")

	recordHistories(r, dir)
	up.Interrupt()
	r.Git("bundle", "create", filepath.Join(r.Scratch, bundle), "--branches", "--glob=refs/dogged")
	for _, name := range databases {
		db := sqlconn.Open(filepath.Join(r.Dir, ".dogged", "state", name), 1)
		_, err := db.Exec("VACUUM INTO ?", filepath.Join(r.Scratch, name))
		require.NoError(t, errors.Join(err, db.Close()))
	}
	for _, name := range append(databases, bundle) {
		pack(r, filepath.Join(dir, name+".gz"), []byte(gittest.Read(t, r.Scratch, name)))
	}
}

func recordHistories(r *rig.Rig, dir string) {
	temporal, ctx := r.Temporal(), r.T.Context()
	runs, err := temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{})
	require.NoError(r.T, err)
	for _, run := range runs.GetExecutions() {
		id, runID := run.GetExecution().GetWorkflowId(), run.GetExecution().GetRunId()
		var history historypb.History
		for events := temporal.GetWorkflowHistory(ctx, id, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(r.T, err)
			history.Events = append(history.Events, event)
		}
		data, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(&history)
		require.NoError(r.T, err)
		pack(r, historyPath(dir, id, runID), data)
	}
}

func pack(r *rig.Rig, path string, data []byte) {
	require.False(r.T, bytes.Contains(data, []byte(filepath.Dir(r.Dir))), "%s holds a path of this machine", path)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(data)
	require.NoError(r.T, errors.Join(err, writer.Close(), os.WriteFile(path, packed.Bytes(), 0o644)))
}
