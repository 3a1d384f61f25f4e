package worktree_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/worktree"
)

func TestMergeIsOneCommitByTheUser(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.task("t").work("echo four >> main.go").work("echo x > new; rm tests/run.sh")
	before := gittest.Commit(t, ws.repo.Root, "Later", files{"main.go": "zero\none\ntwo\nthree\n"})
	gittest.Write(t, ws.repo.Root, files{".env": "secret", ".hooks/commit-msg": "#!/bin/sh\ngit branch --show-current >> \"$1\"\n"})
	ws.user("git config core.hooksPath .hooks; echo staged >> pkg/a.go; git add pkg; echo unstaged >> pkg/a.go")
	edits := ws.git("status", "--porcelain") + ws.git("diff") + ws.git("diff", "--cached")

	scratch := filepath.Join(ws.home, "scratch")
	commit, err := ws.repo.Merge(t.Context(), worktree.Merge{
		TaskID: "t", Message: "#1 Fix it", ScratchDir: scratch, Copy: []string{".env"},
		Verify: func(ctx context.Context, w *worktree.Worktree) error {
			require.NoError(t, w.FinishSetup(ctx))
			check := task{workspace: ws, Worktree: w}
			assert.Equal(t, "zero\none\ntwo\nthree\nfour\na\nsecret", check.sh("git status --porcelain; cat main.go pkg/a.go .env"))
			check.sh("echo y > new; echo > by-product; git add .")
			return nil
		},
	})
	require.NoError(t, err)
	assert.Equal(t, commit+" "+before+" Test User #1 Fix it", ws.git("log", "-1", "--format=%H %P %an %s", "main"))
	assert.Regexp(t, `\nmain\n$`, ws.git("log", "-1", "--format=%B"))
	assert.Equal(t, "M\tmain.go\nA\tnew\nD\ttests/run.sh", ws.git("diff", "--name-status", "HEAD^", "HEAD"))
	assert.Equal(t, "x\n", gittest.Read(t, ws.repo.Root, "new"))
	assert.Equal(t, edits, ws.git("status", "--porcelain")+ws.git("diff")+ws.git("diff", "--cached"))
	assert.NoDirExists(t, scratch)

	_, err = ws.merge("t")
	assert.ErrorIs(t, err, worktree.ErrNothingToMerge)
}

func TestRefusedMergeChangesNothing(t *testing.T) {
	t.Parallel()
	errChecks := errors.New("checks failed")
	for name, c := range map[string]struct {
		before, during string
		verify, is     error
		says           string
	}{
		"checks":           {verify: errChecks, is: errChecks},
		"hook":             {before: "printf '#!/bin/sh\necho lint says no; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit", says: "lint says no"},
		"signing":          {before: "git config commit.gpgSign true; git config gpg.program false", says: "sign"},
		"conflict":         {before: "echo other > main.go; git commit -qam other", is: worktree.ErrConflict, says: "main.go"},
		"edit":             {before: "echo x >> main.go", is: worktree.ErrOverlap, says: "main.go"},
		"hidden edit":      {before: "git update-index --assume-unchanged main.go; echo x >> main.go", is: worktree.ErrOverlap, says: "main.go"},
		"untracked":        {before: "mkdir d; echo x > d/new", is: worktree.ErrOverlap, says: "d/new"},
		"file for folder":  {before: "echo x > d", is: worktree.ErrOverlap, says: `"d"`},
		"ignored":          {before: "echo /d > .git/info/exclude; mkdir d; echo x > d/new", is: worktree.ErrOverlap, says: "d/new"},
		"ignored above":    {before: "echo /d > .git/info/exclude; echo x > d", is: worktree.ErrOverlap, says: `"d"`},
		"edit meanwhile":   {during: "echo x >> main.go", is: worktree.ErrOverlap},
		"commit meanwhile": {during: "git commit -q --allow-empty -m other", is: worktree.ErrHeadMoved},
		"switch meanwhile": {during: "git checkout -qb other", is: worktree.ErrHeadMoved},
		"index locked":     {before: "touch .git/index.lock", says: "index.lock"},
		"mid-merge":        {before: "git rev-parse HEAD > .git/MERGE_HEAD", says: "abort"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ws := newWorkspace(t)
			ws.task("t").work("echo task > main.go; mkdir d; echo task > d/new")
			ws.user(c.before)
			before := ws.checkout()
			_, err := ws.repo.Merge(t.Context(), worktree.Merge{
				TaskID: "t", Message: "Fix it", ScratchDir: t.TempDir(),
				Verify: func(context.Context, *worktree.Worktree) error {
					if c.during != "" {
						ws.user(c.during)
						before = ws.checkout()
					}
					return c.verify
				},
			})
			require.ErrorContains(t, err, c.says)
			if c.is != nil {
				assert.ErrorIs(t, err, c.is)
			}
			assert.Equal(t, before, ws.checkout())
		})
	}
}

func TestMergeFinishesAfterStoppingBetweenCommitAndCheckout(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.task("t").work("echo x > new")
	gittest.Write(t, ws.repo.CommonDir, files{"hooks/post-commit": "#!/bin/sh\ntouch \"$GIT_DIR/index.lock\"\n"})
	_, err := ws.merge("t")
	require.ErrorContains(t, err, "merge again")
	ws.user("rm .git/index.lock")

	commit, err := ws.merge("t")
	require.NoError(t, err)
	assert.Equal(t, commit, ws.git("rev-parse", "HEAD"))
	assert.Equal(t, "2", ws.git("rev-list", "--count", "HEAD"))
	assert.Empty(t, ws.git("status", "--porcelain"))
}

func TestMergeIntoAnEmptyRepository(t *testing.T) {
	t.Parallel()
	ws := openWorkspace(t, gittest.New(t, nil))
	first := ws.task("a").work("echo 1 > a")
	ws.task("b", first).work("echo 2 > a")
	ws.task("c").work("echo 3 > c")
	for _, id := range []string{"a", "b", "c"} {
		_, err := ws.merge(id)
		require.NoError(t, err, id)
	}
	assert.Equal(t, "Merge c\nMerge b\nMerge a", ws.git("log", "--format=%s"))
	assert.Equal(t, "2\n", gittest.Read(t, ws.repo.Root, "a"))
	assert.Empty(t, ws.git("status", "--porcelain"))
}

func TestWorkAfterASquashedTaskMergesCleanly(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	a := ws.task("a").work("echo a > main.go; echo a > gone")
	ws.task("b", a).work("echo b > main.go; rm gone")
	for _, id := range []string{"a", "b"} {
		_, err := ws.merge(id)
		require.NoError(t, err, id)
	}
	assert.Equal(t, "b\n", gittest.Read(t, ws.repo.Root, "main.go"))
	assert.NoFileExists(t, filepath.Join(ws.repo.Root, "gone"))
	assert.Equal(t, "b\n", ws.task("late", a).sh("cat main.go"))
}

func TestRebase(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	k := ws.task("t").work("echo task > main.go; echo task > pkg/a.go")
	k.sh("echo x > uncommitted")
	ws.user("echo user > main.go; rm pkg/a.go; echo user > pkg/a_test.go; git commit -qam later")

	for range 2 {
		conflicts, err := k.Rebase(t.Context(), "main")
		require.NoError(t, err)
		assert.Equal(t, []string{"main.go", "pkg/a.go"}, conflicts)
	}
	k = ws.task("t")
	k.requireSettled()
	assert.Equal(t, ws.git("rev-parse", "main"), k.Start().Commit)
	assert.Equal(t, "<<<<<<< base\nuser\n=======\ntask\n>>>>>>> task\n", gittest.Read(t, k.Dir, "main.go"))

	k.sh("echo both > main.go")
	assert.Empty(t, k.checkpoint("*_test.go").Undone)
	assert.Equal(t, "modified main.go, added pkg/a.go, added uncommitted", k.changed())
	_, err := ws.merge("t")
	require.NoError(t, err)
}

func TestRebaseKeepsEarlierTasksOutOfTheDiff(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	k := ws.task("t", ws.task("a").work("echo a > tests/new")).work("echo x > new")
	gittest.Commit(t, ws.repo.Root, "Later", files{"later": "x"})
	conflicts, err := k.Rebase(t.Context(), "")
	require.NoError(t, err)
	assert.Empty(t, conflicts)
	assert.Empty(t, ws.task("t").checkpoint("tests").Undone)
	assert.Equal(t, "added new", k.changed())
}
