package worktree_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/worktree"
)

// crashVariable makes the test binary run wholeTask in the folder that it names.
const crashVariable = "WORKTREE_TEST_HOME"

// wholeTask is a task's life, written as an activity that may be repeated.
func wholeTask(ctx context.Context, home string) error {
	fmt.Println("started")
	repo, err := worktree.Open(ctx, ".")
	if err != nil {
		return err
	}
	w, err := repo.Prepare(ctx, worktree.Plan{TaskID: "t", Dir: filepath.Join(home, "t")})
	if err != nil {
		return err
	}
	if err := w.FinishSetup(ctx); err != nil {
		return err
	}
	for _, name := range []string{"new", "tests/run.sh"} {
		if err := os.WriteFile(filepath.Join(w.Dir, name), []byte("x"), 0o644); err != nil {
			return err
		}
	}
	if _, err := w.Checkpoint(ctx, worktree.Checkpoint{Previous: w.Start(), Message: "Iteration", Protect: []string{"tests"}}); err != nil {
		return err
	}
	if err := w.Tidy(ctx); err != nil {
		return err
	}
	return repo.RemoveWorktree(ctx, "t", w.Dir)
}

func TestKilledAtEverLaterMoments(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	before := ws.checkout()
	self, err := os.Executable()
	require.NoError(t, err)
	for limit := time.Millisecond; ; limit += limit / 8 {
		cmd := exec.Command(self)
		cmd.Dir, cmd.Env, cmd.Stderr = ws.repo.Root, append(os.Environ(), crashVariable+"="+ws.home), t.Output()
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		require.True(t, bufio.NewScanner(stdout).Scan())
		kill := time.AfterFunc(limit, func() { _ = cmd.Process.Kill() })
		err = cmd.Wait()
		kill.Stop()
		if err == nil {
			break
		}
		require.ErrorContains(t, err, "killed")
	}
	assert.Equal(t, "Iteration\nInitial commit", ws.git("log", "--format=%s", "dogged/t"))
	assert.Equal(t, "A\tnew", ws.git("diff", "--name-status", "main", "dogged/t"))
	assert.Equal(t, before, ws.checkout())
	ws.git("fsck", "--strict")
}
