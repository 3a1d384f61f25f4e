package worktree_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/worktree"
)

func TestReopeningRunsNoGitAndKeepsWork(t *testing.T) {
	t.Parallel()
	k := newWorkspace(t).task("t")
	require.NoError(t, k.FinishSetup(t.Context()))
	k.sh("echo x > new")
	noGit, cancel := context.WithCancel(t.Context())
	cancel()

	w, err := k.repo.Prepare(noGit, k.plan("t"))
	require.NoError(t, err)
	assert.False(t, w.NeedsSetup())
	assert.Equal(t, k.Start(), w.Start())
	assert.FileExists(t, filepath.Join(w.Dir, "new"))
}

func TestRecovery(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script, want string
		needsSetup   bool
	}{
		"worktree deleted":    {`rm -rf "$W"`, "added one", true},
		"worktree emptied":    {`rm -rf "$W"; mkdir "$W"`, "added one", true},
		"deleted and pruned":  {`rm -rf "$W"; git gc -q --prune=now; git worktree prune`, "added one", true},
		"removed by the user": {`git worktree remove --force "$W"`, "added one", true},
		"git folder deleted":  {`rm -rf .git/worktrees`, "added one, added two", false},
		"stale index lock":    {`touch .git/dogged/dogged+t/index.lock`, "added one, added two", false},
		"index emptied":       {`: > .git/dogged/dogged+t/index`, "added one, added two", false},
		"refs packed":         {`git gc -q --prune=now`, "added one, added two", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ws := newWorkspace(t)
			k := ws.task("t")
			require.NoError(t, k.FinishSetup(t.Context()))
			k.work("echo x > one").sh("echo x > two")
			ws.user("W='" + k.Dir + "'; " + c.script)

			again := ws.task("t")
			assert.Equal(t, k.Start(), again.Start())
			assert.Equal(t, c.needsSetup, again.NeedsSetup())
			again.checkpoint()
			assert.Equal(t, c.want, again.changed())
		})
	}
}

func TestMovedWorkspaceKeepsUncommittedWork(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	k := ws.task("t")
	require.NoError(t, k.FinishSetup(t.Context()))
	k.sh("echo x > new; echo x >> main.go")
	root := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(ws.repo.Root, root))
	moved := openWorkspace(t, root)
	require.NoError(t, os.Rename(k.Dir, moved.plan("t").Dir))

	k = moved.task("t")
	require.True(t, k.NeedsSetup())
	require.NoError(t, k.FinishSetup(t.Context()))
	k.checkpoint()
	assert.Equal(t, "modified main.go, added new", k.changed())
	assert.NotContains(t, moved.git("worktree", "list"), "prunable")
}

// Each step is cut short at ever later moments until it gets through.
func TestInterruptedStepsCanBeRepeated(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	a, b := ws.task("a").work("echo a > a"), ws.task("b").work("echo b > b")
	interrupt := func(step func(context.Context) error) {
		for limit := time.Millisecond; ; limit += limit / 4 {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			err := step(ctx)
			cancel()
			if err == nil {
				return
			}
			require.ErrorIs(t, err, context.DeadlineExceeded)
		}
	}
	interrupt(func(ctx context.Context) error {
		p := ws.plan("t")
		p.After = []string{a.last.Commit, b.last.Commit}
		_, err := ws.repo.Prepare(ctx, p)
		return err
	})
	k := ws.task("t")
	k.sh("echo x > new; git init -q nested; echo x > nested/f; echo x > tests/run.sh")
	var done worktree.Checkpointed
	interrupt(func(ctx context.Context) (err error) {
		done, err = k.Checkpoint(ctx, worktree.Checkpoint{Previous: k.last, Protect: []string{"tests"}})
		return err
	})
	assert.Equal(t, []string{"tests/run.sh"}, done.Undone)
	assert.Equal(t, k.last.Commit, ws.git("rev-parse", "dogged/t^"))

	gittest.Commit(t, ws.repo.Root, "Later", files{"later": "x"})
	interrupt(func(ctx context.Context) error { _, err := k.Rebase(ctx, ""); return err })
	assert.Equal(t, "added nested/f, added new", k.changed())
	assert.Equal(t, "a\nb\nlater\nmain.go\nnested\nnew\npkg\ntests\n", k.sh("ls"))
}

func TestWhatIsNotDoggedsIsLeftAlone(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.git("branch", "dogged/mine")
	_, err := ws.repo.Prepare(t.Context(), ws.plan("mine"))
	assert.ErrorContains(t, err, "not made by Dogged")

	gittest.Write(t, ws.home, files{"full/precious": "x"})
	_, err = ws.repo.Prepare(t.Context(), ws.plan("full"))
	assert.ErrorContains(t, err, "in the way")
	assert.Error(t, ws.repo.RemoveWorktree(t.Context(), "full", ws.plan("full").Dir))

	k := ws.task("t")
	require.NoError(t, os.RemoveAll(k.Dir))
	require.NoError(t, os.Symlink(ws.plan("full").Dir, k.Dir))
	assert.Error(t, ws.repo.RemoveWorktree(t.Context(), "t", k.Dir))
	assert.FileExists(t, filepath.Join(ws.home, "full/precious"))
}

func TestRemoveWorktree(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.user("git worktree add -q '" + ws.home + "/unmounted'; rm -r '" + ws.home + "/unmounted'")
	k := ws.task("t")
	k.sh("ln -s '" + ws.repo.Root + "' link; mkdir ro.log; touch ro.log/f; chmod 555 ro.log")
	require.ErrorIs(t, ws.repo.RemoveWorktree(t.Context(), "t", k.Dir), worktree.ErrUncommitted)

	k.checkpoint()
	for range 2 {
		require.NoError(t, ws.repo.RemoveWorktree(t.Context(), "t", k.Dir))
	}
	assert.NoDirExists(t, k.Dir)
	assert.Equal(t, "added link", k.changed())
	assert.Empty(t, ws.git("status", "--porcelain"))
	assert.Contains(t, ws.git("worktree", "list"), "unmounted")
	assert.NotContains(t, ws.git("worktree", "list"), "dogged/t")
}

func TestAfter(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	a, b, rival := ws.task("a").work("echo a > a"), ws.task("b").work("echo b > b"), ws.task("rival").work("echo r > a")
	k := ws.task("t", a, b).work("cat a b > both")
	assert.Equal(t, "added both", k.changed())

	p := ws.plan("clash")
	p.After = []string{a.last.Commit, rival.last.Commit}
	_, err := ws.repo.Prepare(t.Context(), p)
	require.ErrorIs(t, err, worktree.ErrConflict)
	var conflict *worktree.ConflictError
	require.ErrorAs(t, err, &conflict)
	assert.Equal(t, []string{"a"}, conflict.Paths)
	assert.NotContains(t, ws.git("for-each-ref"), "clash")
	assert.NoDirExists(t, p.Dir)
}

func TestCopiesAreNeverCommitted(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	gittest.Write(t, ws.repo.Root, files{".env": "secret", "conf/[a] b.key": "k", "pkg/local": "l", "pkg/a.go": "uncommitted"})
	p := ws.plan("t")
	p.Copy = []string{".env", "**/*.key", "pkg/", "missing"}
	k := ws.prepare(p)
	require.NoError(t, k.FinishSetup(t.Context()))
	assert.Equal(t, "secretkla\n", k.sh("cat .env conf/* pkg/local pkg/a.go"))

	k.work("git add -f .env; git commit -qm leak; git rm -q --cached .env; git commit -qm unleak; echo x > conf/new")
	k.sh("echo '!.env' >> .gitignore")
	_, err := k.Checkpoint(t.Context(), worktree.Checkpoint{Previous: k.last})
	require.NoError(t, err)
	require.NoError(t, k.Tidy(t.Context()))
	assert.Equal(t, "modified .gitignore, added conf/new", k.changed())
	assert.Empty(t, ws.git("log", "dogged/t", "--", ".env"))
	assert.FileExists(t, filepath.Join(k.Dir, ".env"))
}

func TestCopyStaysInTheCheckout(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	gittest.Write(t, ws.home, files{"outside/secret": "x"})
	require.NoError(t, os.Symlink(filepath.Join(ws.home, "outside"), filepath.Join(ws.repo.Root, "link")))
	p := ws.plan("t")
	for _, pattern := range []string{"../x", "/x", "[a"} {
		p.Copy = []string{pattern}
		_, err := ws.repo.Prepare(t.Context(), p)
		assert.ErrorContains(t, err, pattern)
	}
	p.Copy = []string{"link/secret", "*/secret", ".git"}
	assert.Equal(t, "main.go\npkg\ntests\n", ws.prepare(p).sh("ls"))
}

func TestSetupIsNotTheAgentsWork(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	gittest.Write(t, ws.home, files{"ignore": "*.swp"})
	ws.git("config", "core.excludesFile", filepath.Join(ws.home, "ignore"))
	k := ws.task("t")
	require.True(t, k.NeedsSetup())
	k.sh("mkdir -p node_modules/x src; echo > node_modules/x/a_test.go; echo > setup.log; echo lock >> main.go")
	require.NoError(t, k.FinishSetup(t.Context()))
	assert.False(t, k.NeedsSetup())
	assert.Equal(t, k.Start().Tree, k.checkpoint().Tree)

	k.sh("rm .gitignore; echo > node_modules/more; echo > src/new; echo > a.swp")
	require.NoError(t, k.FinishSetup(t.Context()))
	assert.Empty(t, k.checkpoint("*_test.go").Undone)
	require.NoError(t, k.Tidy(t.Context()))
	assert.Equal(t, "deleted .gitignore, added src/new", k.changed())
	assert.FileExists(t, filepath.Join(k.Dir, "node_modules/x/a_test.go"))
}

func TestManyTasksAtOnce(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	var tasks sync.WaitGroup
	for i := range 8 {
		tasks.Go(func() {
			id := fmt.Sprint("t", i)
			t.Run(id, func(t *testing.T) {
				// Only one packs the refs, as only one `git gc` runs at a time.
				pack := ""
				if i == 0 {
					pack = "git pack-refs --all || true; "
				}
				k := workspace{t, ws.repo, ws.home}.task(id).work("echo 1 > " + id).work(pack + "echo 2 >> " + id)
				require.NoError(t, ws.repo.RemoveWorktree(t.Context(), id, k.Dir))
				_, err := ws.merge(id)
				require.NoError(t, err)
			})
		})
	}
	tasks.Wait()
	assert.Equal(t, "9", ws.git("rev-list", "--count", "main"))
	assert.Empty(t, ws.git("status", "--porcelain"))
}
