package worktree_test

import (
	"context"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/worktree"
)

type files = gittest.Files

func TestMain(m *testing.M) {
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Setenv("XDG_CONFIG_HOME", os.DevNull)
	if home := os.Getenv(crashVariable); home != "" {
		if err := wholeTask(context.Background(), home); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(m.Run())
}

var project = files{
	".gitignore":    "*.log\n",
	"main.go":       "one\ntwo\nthree\n",
	"pkg/a.go":      "a\n",
	"pkg/a_test.go": "a test\n",
	"tests/run.sh":  "#!/bin/sh\n",
}

// workspace is a user's repository and a place for its worktrees.
type workspace struct {
	testing.TB
	repo *worktree.Repo
	home string
}

func newWorkspace(t testing.TB) workspace { return openWorkspace(t, gittest.New(t, project)) }

func openWorkspace(t testing.TB, dir string) workspace {
	repo, err := worktree.Open(t.Context(), dir)
	require.NoError(t, err)
	return workspace{t, repo, t.TempDir()}
}

func (ws workspace) git(args ...string) string {
	ws.Helper()
	return gittest.Git(ws, ws.repo.Root, args...)
}

func (ws workspace) plan(id string) worktree.Plan {
	return worktree.Plan{TaskID: id, Dir: filepath.Join(ws.home, id)}
}

func (ws workspace) prepare(p worktree.Plan) *task {
	ws.Helper()
	w, err := ws.repo.Prepare(ws.Context(), p)
	require.NoError(ws, err)
	head, err := w.Head(ws.Context())
	require.NoError(ws, err)
	return &task{ws, w, p.TaskID, head}
}

func (ws workspace) task(id string, after ...*task) *task {
	ws.Helper()
	p := ws.plan(id)
	for _, earlier := range after {
		p.After = append(p.After, earlier.last.Commit)
	}
	return ws.prepare(p)
}

func (ws workspace) merge(id string) (string, error) {
	return ws.repo.Merge(ws.Context(), worktree.Merge{TaskID: id, Message: "Merge " + id, ScratchDir: filepath.Join(ws.home, ".merge")})
}

// checkout returns every file of the user's, git's own among them, but for
// objects and what Dogged keeps under its name.
func (ws workspace) checkout() files {
	all := files{}
	for _, top := range []string{ws.repo.Root, ws.repo.CommonDir} {
		require.NoError(ws, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			require.NoError(ws, err)
			if entry.IsDir() && (entry.Name() == "objects" || strings.HasPrefix(entry.Name(), "dogged")) {
				return fs.SkipDir
			}
			if entry.Type().IsRegular() && entry.Name() != "COMMIT_EDITMSG" {
				all[path] = gittest.Read(ws, path, "")
			}
			return nil
		}))
	}
	return all
}

type task struct {
	workspace
	*worktree.Worktree
	id   string
	last worktree.Snapshot
}

func shell(dir string, env []string, script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(gittest.Env(), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (ws workspace) user(script string) {
	ws.Helper()
	out, err := shell(ws.repo.Root, nil, script)
	require.NoError(ws, err, out)
}

// sh runs a script as an agent or a check would.
func (k *task) sh(script string) string {
	k.Helper()
	out, err := shell(k.Dir, k.Env(), script)
	require.NoError(k, err, out)
	return out
}

func (k *task) checkpoint(protect ...string) worktree.Checkpointed {
	k.Helper()
	done, err := k.Checkpoint(k.Context(), worktree.Checkpoint{Previous: k.last, Message: "Iteration", Protect: protect})
	require.NoError(k, err)
	k.git("merge-base", "--is-ancestor", k.last.Commit, done.Commit)
	k.last = done.Snapshot
	k.requireSettled()
	return done
}

func (k *task) work(script string) *task {
	k.Helper()
	k.sh(script)
	k.checkpoint()
	return k
}

// requireSettled checks that the branch is at the last checkpoint, and that an agent sees nothing else.
func (k *task) requireSettled() {
	k.Helper()
	require.Equal(k, k.last.Commit+"\n"+k.last.Tree, k.git("rev-parse", "dogged/"+k.id, "dogged/"+k.id+"^{tree}"))
	require.Equal(k, "On branch dogged/"+k.id+"\nnothing to commit, working tree clean\n", k.sh("LC_ALL=C git status"))
}

// changed describes the task's work, as in "added a, deleted b".
func (k *task) changed() string {
	k.Helper()
	changes, err := k.repo.Changes(k.Context(), k.id)
	require.NoError(k, err)
	var words []string
	for _, c := range changes {
		words = append(words, string(c.Status)+" "+c.Path)
	}
	return strings.Join(words, ", ")
}
