package worktree_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/worktree"
)

func TestCheckpointHoldsTheWorktreeWhateverTheAgentDid(t *testing.T) {
	t.Parallel()
	const diverge = "git checkout -qb side; echo s > new; git add .; git commit -qm s; git checkout -q -; echo m > new; git add .; git commit -qm m; "
	for name, c := range map[string]struct{ script, want string }{
		"nothing":          {"true", ""},
		"edits":            {"echo x >> main.go; rm pkg/a.go; echo x > ./-n; echo x > x.log", "added -n, modified main.go, deleted pkg/a.go"},
		"commit":           {"echo x > new; git add .; git commit -qm own", "added new"},
		"amend":            {"echo x > new; git add .; git commit -q --amend -m own", "added new"},
		"reset":            {"git reset -q --hard HEAD~; echo x > new", "added new"},
		"other branch":     {"git checkout -qb other; echo x > new; git add .; git commit -qm own; git branch -qD dogged/t", "added new"},
		"detached":         {"git checkout -q --detach; echo x > new; git add .; git commit -qm own", "added new"},
		"half a merge":     {diverge + "! git merge side", "added new"},
		"half a rebase":    {diverge + "! git rebase side", "added new"},
		"ignored but sent": {"echo x > x.log; git add -f x.log; git commit -qm own", "added x.log"},
		"untracked":        {"git rm -q --cached main.go pkg/a.go; echo main.go >> .gitignore", "modified .gitignore, deleted main.go"},
		"broken index":     {`echo x > new; echo junk > "$(git rev-parse --git-path index)"`, "added new"},
		"stale locks":      {`echo x > new; touch "$(git rev-parse --git-path index.lock)"; touch -t 200001010000 "$(git rev-parse --git-path refs/heads/dogged/t.lock)"`, "added new"},
		"no .git":          {"rm .git; echo x > new", "added new"},
		"new .git":         {"rm .git; git init -q; echo x > new", "added new"},
		"branch as alias":  {"git symbolic-ref refs/heads/dogged/t refs/heads/main; echo x > new", "added new"},
		"file to folder":   {"rm main.go; mkdir main.go; echo x > main.go/x", "deleted main.go, added main.go/x"},
		"folder to link":   {"rm -r tests; ln -s pkg tests", "added tests, deleted tests/run.sh"},
		"nested": {
			"git init -q a; git init -q a/b; git init -q empty; echo x > a/b/f; echo x > a/x.log; cd a/b; git add .; git commit -qm own; cd ../..; rm -rf empty",
			"added a/b/f",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ws := newWorkspace(t)
			k := ws.task("t")
			k.checkpoint()
			k.work(c.script)
			assert.Equal(t, c.want, k.changed())
			require.NoError(t, k.Tidy(t.Context()))
			k.requireSettled()
			assert.Equal(t, k.Start().Commit, ws.git("rev-parse", "main"))
		})
	}
}

func TestAgentsOwnCommitsAreKept(t *testing.T) {
	t.Parallel()
	k := newWorkspace(t).task("t").work("echo x > new; git add .; git commit -qm own")
	assert.Equal(t, "Iteration\nown\nInitial commit", k.git("log", "--format=%s", "dogged/t"))
}

func TestProtect(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script string
		undone []string
	}{
		"edit":             {"echo x > pkg/a_test.go", []string{"pkg/a_test.go"}},
		"delete":           {"rm -r tests", []string{"tests/run.sh"}},
		"add":              {"mkdir tests/d; echo x > tests/d/x; echo x > b_test.go", []string{"b_test.go", "tests/d/x"}},
		"mode":             {"chmod -x tests/run.sh", []string{"tests/run.sh"}},
		"commit":           {"git mv pkg/a_test.go pkg/b_test.go; git commit -qm own", []string{"pkg/a_test.go", "pkg/b_test.go"}},
		"assume-unchanged": {"git update-index --assume-unchanged pkg/a_test.go; echo x > pkg/a_test.go", []string{"pkg/a_test.go"}},
		"skip-worktree":    {"git update-index --skip-worktree pkg/a_test.go; rm pkg/a_test.go", []string{"pkg/a_test.go"}},
		"self-ignoring":    {"mkdir d; echo '*' > d/.gitignore; echo x > d/b_test.go", []string{"d/b_test.go"}},
		"link for folder":  {"rm -r tests; ln -s pkg tests", []string{"tests", "tests/run.sh"}},
		"ignored at start": {"echo x > tests/run.log; mkdir tests/d; echo x > tests/d/:x.log", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newWorkspace(t).task("t")
			k.sh("echo x > new; " + c.script)
			assert.Equal(t, c.undone, k.checkpoint("*_test.go", "tests").Undone)
			assert.Equal(t, "added new", k.changed())
			assert.Equal(t, "./pkg/a_test.go\n", k.sh("find . -name '*_test.go'"))
			assert.Equal(t, project["pkg/a_test.go"], gittest.Read(t, k.Dir, "pkg/a_test.go"))
		})
	}
}

func TestProtectSeesPastANewIgnoreRule(t *testing.T) {
	t.Parallel()
	k := newWorkspace(t).task("t").work("echo 'b_test.go' >> .gitignore")
	k.sh("echo x > pkg/b_test.go; echo x > b_test.go")
	assert.Equal(t, []string{"pkg/b_test.go"}, k.checkpoint("./pkg/**/*_test.go").Undone)
	assert.NoFileExists(t, filepath.Join(k.Dir, "pkg/b_test.go"))

	_, err := k.Checkpoint(t.Context(), worktree.Checkpoint{Previous: k.last, Protect: []string{"[a"}})
	assert.ErrorContains(t, err, `"[a"`)
}

func TestRepeatedCheckpointIsOneCommit(t *testing.T) {
	t.Parallel()
	k := newWorkspace(t).task("t")
	k.sh("echo x > new; echo x > tests/run.sh")
	request := worktree.Checkpoint{Previous: k.last, Message: "Iteration 1", Protect: []string{"tests/"}}
	repeat := func() worktree.Checkpointed {
		done, err := k.prepare(k.plan("t")).Checkpoint(t.Context(), request)
		require.NoError(t, err)
		assert.Equal(t, "1", k.git("rev-list", "--count", "main..dogged/t"))
		assert.Equal(t, []string{"tests/run.sh"}, done.Undone)
		return done
	}
	first := repeat()
	assert.Equal(t, first, repeat())

	k.sh("echo x > more")
	repeat()
	assert.Equal(t, "added more, added new", k.changed())
}

func TestTidySeesTheLeastChange(t *testing.T) {
	t.Parallel()
	for _, change := range []string{
		"cp -p new ../same-size; echo y > new; touch -r ../same-size new",
		"chmod +x new", "rm new", "mv new pkg/new", "echo > pkg/by-product",
	} {
		k := newWorkspace(t).task("t").work("echo x > new")
		k.sh(change)
		require.NoError(t, k.Tidy(t.Context()))
		k.requireSettled()
		assert.Equal(t, "x\n", k.sh("cat new"), change)
		k.git("fsck", "--strict") // Dogged writes its commits itself
	}
}

func TestTidy(t *testing.T) {
	t.Parallel()
	k := newWorkspace(t).task("t").work("echo x > new")
	k.sh(`echo y > new; rm -r pkg; mkdir -p out/d; echo > out/d/f; git init -q nested; echo > kept.log
		echo hidden > .gitignore; echo > hidden; git add new; git commit -qm check`)
	require.NoError(t, k.Tidy(t.Context()))
	k.requireSettled()
	assert.Equal(t, "kept.log\nmain.go\nnew\npkg\ntests\n", k.sh("ls"))
	assert.Equal(t, k.last.Tree, k.checkpoint().Tree)
}

func TestRestore(t *testing.T) {
	t.Parallel()
	k := newWorkspace(t).task("t").work("echo good > new")
	best := k.last
	worst := k.work("echo bad > new; echo bad > other").last
	k.sh("echo x > stray")
	for range 2 {
		var err error
		k.last, err = k.Restore(t.Context(), best, "Back to the best")
		require.NoError(t, err)
		assert.Equal(t, best.Tree, k.last.Tree)
		assert.Equal(t, worst.Commit, k.git("rev-parse", "dogged/t^"))
		k.requireSettled()
	}
}

func TestNothingAnAgentWritesRunsACommand(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.user("git -c protocol.file.allow=always submodule -q add ./ sub; git commit -qm sub; git config extensions.worktreeConfig true")
	k := ws.task("t")
	ran := filepath.Join(ws.home, "ran")
	k.sh(`git -c protocol.file.allow=always submodule -q update --init; git init -q nested
		echo '* filter=f' | tee .gitattributes sub/.gitattributes > nested/.gitattributes; touch -t 200001010000 sub/main.go
		for dir in . sub nested; do git -C $dir config --worktree filter.f.clean "touch '` + ran + `'; cat"; done`)

	_, err := k.Checkpoint(t.Context(), worktree.Checkpoint{Previous: k.last, Protect: []string{"tests"}})
	require.NoError(t, err)
	require.NoError(t, k.FinishSetup(t.Context()))
	require.NoError(t, k.Tidy(t.Context()))
	require.NoError(t, ws.repo.RemoveWorktree(t.Context(), "t", k.Dir))
	assert.NoFileExists(t, ran)
}

func TestPushFailsAndFetchWorks(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	remote := filepath.Join(ws.home, "remote.git")
	ws.git("clone", "-q", "--bare", ".", remote)
	ws.git("remote", "add", "origin", remote)
	ws.git("remote", "add", "fork", remote)
	ws.git("config", "remote.fork.pushurl", remote)
	k := ws.task("t").work("echo x > new")

	for _, target := range []string{"origin HEAD", "fork HEAD", "fork", "fork --all", "fork --mirror", "'" + remote + "' HEAD"} {
		k.sh("if git push " + target + " || git push --no-verify " + target + "; then exit 1; fi")
	}
	assert.Equal(t, "refs/heads/main", gittest.Git(t, remote, "for-each-ref", "--format=%(refname)"))
	k.sh("git fetch -q origin; git fetch -q fork; git clone -q '" + remote + "' ../clone")
}
