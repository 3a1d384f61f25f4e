//go:build integration

package server_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/temporaltest"
)

func TestStockCLIWorksOnlyWithTheSecret(t *testing.T) {
	address := temporaltest.Start(t, t.TempDir(), "State").Address()
	c := temporaltest.Dial(t, address)
	startWorker(t, c)
	schedule(t, c, "0 0 29 2 *")
	temporal := func(secret string, args ...string) (string, error) {
		command := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("DOGGED_TEST_TOOLS"), "conda/bin/temporal"), args...)
		command.Env = []string{"HOME=" + t.TempDir(), "TEMPORAL_ADDRESS=" + address}
		if secret != "" {
			command.Env = append(command.Env, "TEMPORAL_GRPC_META_AUTHORIZATION=Bearer "+secret)
		}
		output, err := command.CombinedOutput()
		return string(output), err
	}
	succeed := func(args ...string) string {
		output, err := temporal(temporaltest.Secret, args...)
		require.NoError(t, err, output)
		return output
	}

	start := []string{"workflow", "start", "--type", "parked", "--task-queue", queue, "--workflow-id", "task"}
	for _, secret := range []string{"", "wrong"} {
		output, err := temporal(secret, start...)
		require.Error(t, err)
		assert.Contains(t, output, "dogged env")
	}
	succeed(start...)
	succeed("workflow", "signal", "--workflow-id", "task", "--name", "answer", "--input", `"yes"`)
	assert.Contains(t, succeed("workflow", "result", "--workflow-id", "task"), `"yes"`)
	assert.Contains(t, succeed("operator", "search-attribute", "list"), "State")
	assert.Contains(t, succeed("operator", "cluster", "health"), "SERVING")
	succeed("schedule", "trigger", "--schedule-id", "sweeps")
	assert.Contains(t, succeed("schedule", "list"), "sweeps")
}
