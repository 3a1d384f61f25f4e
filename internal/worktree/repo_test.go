package worktree_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/worktree"
)

func TestOpen(t *testing.T) {
	dir := gittest.New(t, project)
	t.Setenv("GIT_DIR", filepath.Join(gittest.New(t, nil), ".git"))
	t.Setenv("GIT_AUTHOR_NAME", "Inherited")

	ws := openWorkspace(t, filepath.Join(dir, "pkg"))
	assert.Equal(t, dir, ws.repo.Root)
	assert.Equal(t, filepath.Join(dir, ".git"), ws.repo.CommonDir)
	ws.task("t").checkpoint()
	assert.Equal(t, "Dogged Dogged", ws.git("log", "-1", "--format=%an %cn", "dogged/t"))

	_, err := worktree.Open(t.Context(), t.TempDir())
	assert.ErrorContains(t, err, "git init")
}

func TestResolve(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.git("tag", "-a", "v1", "-m", "v1")
	for _, rev := range []string{"", "HEAD", "main", "v1", ":/Initial"} {
		commit, err := ws.repo.Resolve(t.Context(), rev)
		require.NoError(t, err, rev)
		assert.Equal(t, ws.git("rev-parse", "HEAD"), commit, rev)
	}
	for _, rev := range []string{"nope", "--all", "HEAD:main.go", "^HEAD", "main..main", strings.Repeat("1", 40)} {
		_, err := ws.repo.Resolve(t.Context(), rev)
		assert.ErrorContains(t, err, rev)
	}
}

func TestEmptyRepositoriesStartFromTheSameCommit(t *testing.T) {
	t.Parallel()
	first, second := openWorkspace(t, gittest.New(t, nil)), openWorkspace(t, gittest.New(t, nil))
	assert.Equal(t, first.task("a").Start(), second.task("b").Start())
}

func TestUncommittedAndBranches(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	k := ws.task("タスク")
	ws.user(`echo x >> main.go; git mv pkg/a.go b.go; mkdir new; echo > "new/a b"; echo > x.log; git pack-refs --all`)

	paths, err := ws.repo.Uncommitted(t.Context())
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"main.go", "pkg/a.go", "b.go", "new/a b"}, paths)

	ids, err := ws.repo.TaskBranches(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"タスク"}, ids)
	for id, want := range map[string]string{"タスク": k.last.Commit, "other": ""} {
		tip, err := ws.repo.Tip(t.Context(), id)
		require.NoError(t, err)
		assert.Equal(t, want, tip)
	}
	for _, id := range []string{"", "../main", "a b", "a.lock", "a^"} {
		_, err := ws.repo.Prepare(t.Context(), worktree.Plan{TaskID: id, Dir: t.TempDir()})
		assert.ErrorContains(t, err, "task id")
	}
}

func TestEveryKindOfCheckout(t *testing.T) {
	t.Parallel()
	kinds := map[string]struct{ init, script, open string }{
		"dirty":       {script: "echo s >> main.go; git stash -q; echo a >> main.go; git add .; echo b >> main.go; echo > new"},
		"no commits":  {script: "git update-ref -d HEAD"},
		"detached":    {script: "git checkout -q --detach"},
		"sparse":      {script: "git sparse-checkout set --sparse-index tests"},
		"sha256":      {init: "--object-format=sha256"},
		"autocrlf":    {script: "git config core.autocrlf true; git config core.safecrlf true"},
		"odd index":   {script: "git config core.splitIndex true; git config core.ignoreStat true; git config feature.manyFiles true"},
		"packed":      {script: "git gc -q"},
		"linked":      {script: "git worktree add -q ../linked", open: "../linked"},
		"bare parent": {script: "git clone -q --bare . ../b; git -C ../b config user.name U; git -C ../b config user.email u@example.com; git -C ../b worktree add -q ../linked", open: "../linked"},
		"submodules":  {script: "git -c protocol.file.allow=always submodule -q add ./ sub; git commit -qm sub; git config submodule.recurse true"},
		"a submodule": {script: "git -c protocol.file.allow=always submodule -q add ./ sub; cd sub; git config user.name U; git config user.email u@example.com", open: "sub"},
	}
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "it's a \"répo\" [1]:\n$x")
			gittest.Init(t, dir, project, strings.Fields(kind.init)...)
			out, err := shell(dir, nil, kind.script)
			require.NoError(t, err, out)
			ws := openWorkspace(t, filepath.Join(dir, kind.open))
			before := ws.checkout()

			k := ws.task("t")
			require.NoError(t, k.FinishSetup(t.Context()))
			k.work("echo 1 > work; git add work; git commit -qm own").sh("echo 2 >> work; mkdir -p pkg; echo x > pkg/a_test.go")
			assert.Equal(t, []string{"pkg/a_test.go"}, k.checkpoint("*_test.go").Undone)
			require.NoError(t, k.Tidy(t.Context()))
			require.NoError(t, ws.repo.RemoveWorktree(t.Context(), "t", k.Dir))
			uncommitted, err := ws.repo.Uncommitted(t.Context())
			require.NoError(t, err)
			assert.Equal(t, "added work", k.changed())
			assert.Equal(t, before, ws.checkout())

			_, err = ws.merge("t")
			require.NoError(t, err)
			assert.Equal(t, "1\n2", ws.git("show", "HEAD:work"))
			assert.FileExists(t, filepath.Join(ws.repo.Root, "work"))
			after, err := ws.repo.Uncommitted(t.Context())
			require.NoError(t, err)
			assert.Equal(t, uncommitted, after)
			ws.git("fsck", "--strict")
		})
	}
}

func TestUsersHooksSigningAndIdentityAreNotUsed(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ran := filepath.Join(ws.home, "ran")
	for _, hook := range []string{"pre-commit", "post-checkout", "post-index-change", "reference-transaction", "monitor"} {
		gittest.Write(t, ws.repo.CommonDir, files{"hooks/" + hook: "#!/bin/sh\ntouch '" + ran + "'\nexit 1\n"})
	}
	ws.user(`git config --remove-section user; git config user.useConfigOnly true; git config commit.gpgSign true
		git config gpg.program false; git config core.fsmonitor "$PWD/.git/hooks/monitor"`)

	k := ws.task("t")
	k.sh("echo x > new; git add new; git commit -qm own")
	_, err := k.Checkpoint(t.Context(), worktree.Checkpoint{Previous: k.last})
	require.NoError(t, err)
	assert.NoFileExists(t, ran)
}

func TestDiff(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	k := ws.task("t").work("echo four >> main.go; rm pkg/a.go; echo é > é.txt")
	ws.user("git config diff.external false; git config color.ui always; echo later > later; git add .; git commit -qm later")
	require.NoError(t, ws.repo.RemoveWorktree(t.Context(), "t", k.Dir))

	var patch, stat strings.Builder
	require.NoError(t, ws.repo.Diff(t.Context(), "t", &patch, worktree.DiffOptions{}))
	require.NoError(t, ws.repo.Diff(t.Context(), "t", &stat, worktree.DiffOptions{Stat: true}))
	assert.Contains(t, patch.String(), "\n+four\n")
	assert.Contains(t, patch.String(), "+++ b/é.txt")
	assert.Contains(t, stat.String(), "3 files changed")
	assert.Equal(t, "modified main.go, deleted pkg/a.go, added é.txt", k.changed())
	assert.ErrorIs(t, ws.repo.Diff(t.Context(), "none", &patch, worktree.DiffOptions{}), worktree.ErrNoBranch)
}

func TestIsTest(t *testing.T) {
	for _, path := range []string{"a_test.go", "x/test_a.py", "a.test.ts", "a_spec.rb", "tests/x", "src/FooTest.java", "conftest.py", "test.sh"} {
		assert.True(t, worktree.IsTest(path), path)
	}
	for _, path := range []string{"latest.go", "contest/a.go", "inspect.py", "attestation.rs"} {
		assert.False(t, worktree.IsTest(path), path)
	}
}
