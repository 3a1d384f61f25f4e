package server_test

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"dogged/internal/login"
	"dogged/internal/server"
	"dogged/internal/testkit/temporaltest"
)

func options(dir string) server.Options {
	return server.Options{Dir: dir, Secret: temporaltest.Secret, Namespace: temporaltest.Namespace}
}

func TestWorkSurvivesARestartAndAMove(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b?c=d#e%41 日本語")
	s := temporaltest.Start(t, dir)
	begin(t, temporaltest.Dial(t, s.Address()), "task", parked)
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode(), file.Name())
	}
	assert.FileExists(t, filepath.Join(dir, "temporal.db-wal"))
	require.NoError(t, s.Stop())
	assert.NoFileExists(t, filepath.Join(dir, "temporal.db-wal"), "the database is closed")

	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(dir, moved))
	c := temporaltest.Dial(t, temporaltest.Start(t, moved).Address())
	startWorker(t, c)
	require.NoError(t, c.SignalWorkflow(t.Context(), "task", "", "answer", "yes"))
	assert.Equal(t, "yes", answerOf(t, c, "task"))
}

func TestOneServerToADirectory(t *testing.T) {
	dir := t.TempDir()
	temporaltest.Start(t, dir)
	_, err := server.Start(t.Context(), options(dir))
	require.ErrorIs(t, err, server.ErrRunning)
}

func TestHalfMadeDatabaseIsMadeAgain(t *testing.T) {
	dir := t.TempDir()
	draft := filepath.Join(dir, "temporal.db.new")
	require.NoError(t, os.WriteFile(draft, []byte("SQLite format 3\x00 cut short"), 0o600))
	begin(t, temporaltest.Dial(t, temporaltest.Start(t, dir).Address()), "task", parked)
	assert.NoFileExists(t, draft)
}

func TestOtherSchemaIsRefused(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, temporaltest.Start(t, dir).Stop())
	db, err := sql.Open("sqlite", filepath.Join(dir, "temporal.db"))
	require.NoError(t, err)
	_, err = db.Exec("UPDATE dogged_schema SET version = '9.9/9.9'")
	require.NoError(t, err)
	require.NoError(t, db.Close())

	for range 2 { // the first refusal must free the lock
		_, err = server.Start(t.Context(), options(dir))
		require.ErrorContains(t, err, "schema is version 9.9/9.9")
	}
}

func TestDamagedDatabaseIsRefusedAndKept(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "temporal.db")
	require.NoError(t, os.WriteFile(path, []byte("this is not a database"), 0o600))
	_, err := server.Start(t.Context(), options(dir))
	require.ErrorContains(t, err, path)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "this is not a database", string(content))
}

func TestTooManyKeywordsAreRefused(t *testing.T) {
	o := options(t.TempDir())
	for i := range 11 {
		o.Keywords = append(o.Keywords, fmt.Sprint("Word", i))
	}
	_, err := server.Start(t.Context(), o)
	require.ErrorContains(t, err, `no room for search attribute "Word10"`)
}

func TestServersThatWantOnePortAllStart(t *testing.T) {
	free, err := login.Listen(0)
	require.NoError(t, err)
	require.NoError(t, free.Close())

	addresses := make([]string, 3)
	var starts errgroup.Group
	for i := range addresses {
		o := options(t.TempDir())
		o.Port = free.Addr().(*net.TCPAddr).Port
		starts.Go(func() error {
			s, err := server.Start(t.Context(), o)
			if err == nil {
				t.Cleanup(func() { assert.NoError(t, s.Stop()) })
				addresses[i] = s.Address()
			}
			return err
		})
	}
	require.NoError(t, starts.Wait())
	for _, address := range addresses {
		// The same id starts only once on each server, so these are three servers.
		_, err := temporaltest.Dial(t, address).DescribeWorkflowExecution(t.Context(), "task", "")
		require.ErrorContains(t, err, "not found")
		begin(t, temporaltest.Dial(t, address), "task", parked)
	}
}

func TestEveryCallNeedsTheSecret(t *testing.T) {
	conn, err := grpc.NewClient(temporaltest.Start(t, t.TempDir()).Address(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	defer conn.Close()
	for _, method := range []string{
		"/temporal.api.workflowservice.v1.WorkflowService/StartWorkflowExecution",
		"/temporal.api.workflowservice.v1.WorkflowService/GetSystemInfo",
		"/temporal.api.operatorservice.v1.OperatorService/ListSearchAttributes",
		"/temporal.server.api.adminservice.v1.AdminService/DescribeCluster",
		"/grpc.health.v1.Health/Check",
		"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
	} {
		for _, header := range []metadata.MD{{}, metadata.Pairs("authorization", "Bearer wrong")} {
			err := conn.Invoke(metadata.NewOutgoingContext(t.Context(), header), method, &emptypb.Empty{}, &emptypb.Empty{})
			assert.Equal(t, codes.Unauthenticated, status.Code(err), method)
		}
	}
}

func TestHistoriesAreKeptThirtyDays(t *testing.T) {
	namespace, err := temporaltest.New(t).WorkflowService().
		DescribeNamespace(t.Context(), &workflowservice.DescribeNamespaceRequest{Namespace: temporaltest.Namespace})
	require.NoError(t, err)
	assert.Equal(t, 30*24*time.Hour, namespace.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration())
}
