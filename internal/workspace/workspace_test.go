package workspace

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
)

// initAt sets up the workspace named name in dir. All in one dir share a home.
func initAt(t *testing.T, dir, name string) *Workspace {
	t.Helper()
	w := &Workspace{Root: filepath.Join(dir, name), Home: filepath.Join(dir, "home")}
	require.NoError(t, w.Init())
	return w
}

func TestInitKeepsTheSecretPrivateAndTheCheckoutClean(t *testing.T) {
	dir := t.TempDir()
	gittest.Init(t, filepath.Join(dir, "a"), nil)
	w := initAt(t, dir, "a")

	assert.Empty(t, gittest.Git(t, w.Root, "status", "--porcelain"))
	secret, err := os.Stat(filepath.Join(w.SecretsDir(), w.ID))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), secret.Mode())
	assert.Equal(t, w, initAt(t, dir, "a"))
	assert.NotEqual(t, w.Secret, initAt(t, dir, "b").Secret)
}

func TestAMovedWorkspaceKeepsItsWorktrees(t *testing.T) {
	for _, replaced := range []bool{false, true} {
		dir := t.TempDir()
		before := initAt(t, dir, "a")
		require.NoError(t, os.Rename(before.Root, filepath.Join(dir, "b")))
		if replaced {
			initAt(t, dir, "a")
		}
		after := initAt(t, dir, "b")
		assert.Equal(t, before.Worktree("task"), after.Worktree("task"), "another in its old place: %t", replaced)
		assert.Equal(t, before.Secret, after.Secret)
	}
}

func TestAWorkspaceIsTheSameThroughALink(t *testing.T) {
	dir := t.TempDir()
	w := initAt(t, dir, "a")
	require.NoError(t, os.Symlink(w.Root, filepath.Join(dir, "b")))
	assert.Equal(t, w.ID, initAt(t, dir, "b").ID)
}

func TestACopiedWorkspaceGetsItsOwnWorktrees(t *testing.T) {
	dir := t.TempDir()
	original := initAt(t, dir, "a")
	require.NoError(t, os.CopyFS(filepath.Join(dir, "b"), os.DirFS(original.Root)))
	copied := initAt(t, dir, "b")

	assert.NotEqual(t, original.Worktree("task"), copied.Worktree("task"))
	assert.NotEqual(t, original.Secret, copied.Secret)
	assert.Equal(t, original, initAt(t, dir, "a"))
	assert.Equal(t, copied, initAt(t, dir, "b"))
}

func TestADamagedIDIsRefused(t *testing.T) {
	w := initAt(t, t.TempDir(), "a")
	for _, id := range []string{"", ".", "..", "../elsewhere"} {
		require.NoError(t, os.WriteFile(filepath.Join(w.StateDir(), "id"), []byte(id), 0o600))
		assert.ErrorContains(t, w.Init(), "is damaged: delete it", id)
	}
}

func TestOneHostAtATime(t *testing.T) {
	w := initAt(t, t.TempDir(), "a")
	assert.False(t, w.Hosted())
	lock, err := w.ClaimHost()
	require.NoError(t, err)
	assert.Nil(t, w.Host(), "it is not ready yet")
	require.NoError(t, w.Announce(Host{Mode: ModeUp, PID: 7}))

	second, err := w.ClaimHost()
	require.NoError(t, err)
	assert.Nil(t, second)
	assert.Equal(t, &Host{Mode: ModeUp, PID: 7}, w.Host())

	require.NoError(t, lock.Close())
	assert.Nil(t, w.Host(), "what a dead host announced does not count")
}

func TestATaskIsFollowedWhileAnyFollowerLives(t *testing.T) {
	w := initAt(t, t.TempDir(), "a")
	assert.False(t, w.Followed("task"))
	first, err := w.Follow(t.Context(), "task")
	require.NoError(t, err)
	second, err := w.Follow(t.Context(), "task")
	require.NoError(t, err)

	require.NoError(t, first.Close())
	assert.True(t, w.Followed("task"))
	assert.False(t, w.Followed("other"))
	require.NoError(t, second.Close())
	assert.False(t, w.Followed("task"))
}

func TestTwoLooksAtOnceDoNotTakeEachOtherForAFollower(t *testing.T) {
	w := initAt(t, t.TempDir(), "a")
	lock, err := w.Follow(t.Context(), "task")
	require.NoError(t, err)
	assert.True(t, w.Followed("task"))
	require.NoError(t, lock.Close())

	var lookers sync.WaitGroup
	for range 4 {
		lookers.Go(func() {
			for range 2_000 {
				if !assert.False(t, w.Followed("task")) {
					return
				}
			}
		})
	}
	lookers.Wait()
}
