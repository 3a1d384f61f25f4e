//go:build integration

package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

// source returns the absolute path of a file of this project.
func source(t testing.TB, name string) string {
	path, err := filepath.Abs(filepath.Join("..", "..", "..", name))
	require.NoError(t, err)
	return path
}

// goTool builds a tool that go.mod pins, and returns its path in Go's build cache.
func goTool(t testing.TB, pkg string) string {
	build := exec.Command("go", "tool", "-n", pkg)
	build.Stderr = os.Stderr
	path, err := build.Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(path))
}

// condaTool returns the path of a program that `make tools` installs.
func condaTool(t testing.TB, name string) string {
	path := filepath.Join(os.Getenv("DOGGED_TEST_TOOLS"), "conda", "bin", name)
	require.FileExists(t, path, "run `make tools`, and set DOGGED_TEST_TOOLS")
	return path
}

// install puts programs of this machine on a rig's PATH.
func install(r *rig.Rig, programs ...string) {
	for _, program := range programs {
		path, err := exec.LookPath(program)
		require.NoError(r.T, err)
		r.Install(program, path)
	}
}

// succeed waits for a process that must exit 0, and returns its output.
func succeed(t testing.TB, p *rig.Process) string {
	t.Helper()
	result := p.Wait()
	require.Zero(t, result.Code, "%s%s", result.Stdout, result.Stderr)
	return result.Stdout
}

// showOnFailure logs the end of a process's output if the test fails.
func showOnFailure(t testing.TB, name string, p *rig.Process) {
	t.Cleanup(func() {
		if output := p.Output().Stdout + p.Output().Stderr; t.Failed() {
			t.Logf("%s:\n%s", name, output[max(0, len(output)-1500):])
		}
	})
}
