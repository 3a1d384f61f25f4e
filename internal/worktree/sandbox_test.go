//go:build integration && linux

package worktree_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
)

func TestAgentCanCommitWithinSandboxPaths(t *testing.T) {
	ws := newWorkspace(t)
	k := ws.task("t")
	ws.git("gc", "-q")
	before := ws.checkout()

	writable, readOnly := k.SandboxPaths()
	args := []string{"--unshare-net", "--ro-bind", "/", "/", "--dev", "/dev", "--chdir", k.Dir}
	for _, path := range append(writable, k.Dir) {
		args = append(args, "--bind", path, path)
	}
	for _, path := range readOnly {
		args = append(args, "--ro-bind", path, path)
	}
	cmd := exec.Command("bwrap", append(args, "sh", "-ec", `echo x > new; git add new; git commit -qm own
		if git update-ref refs/heads/main HEAD || git config user.name Agent; then exit 1; fi`)...)
	cmd.Env = append(gittest.Env(), k.Env()...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)

	assert.Equal(t, "own", ws.git("log", "-1", "--format=%s", "dogged/t"))
	k.checkpoint()
	assert.Equal(t, before, ws.checkout())
}
