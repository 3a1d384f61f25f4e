package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

// fixesWhenTold is an agent that waits for a file in $SCRATCH named after its task.
const fixesWhenTold = `on attempt && await "$DOGGED_TASK_ID"` + "\n" + rig.Fixes

// checkoutOf is all that a user has in a checkout: its files, the index, HEAD and their branches.
func checkoutOf(r *rig.Rig) map[string]string {
	state := map[string]string{"branches": r.Git("for-each-ref", "refs/heads/main", "refs/tags", "refs/stash")}
	for _, name := range []string{".git/HEAD", ".git/index", ".git/config"} {
		content, _ := os.ReadFile(filepath.Join(r.Dir, name)) // a new repository has no index
		state[name] = string(content)
	}
	require.NoError(r.T, fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" || name == ".dogged" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			state[name] = r.Read(name)
		}
		return err
	}))
	return state
}

func TestRunLeavesTheCheckoutUntouched(t *testing.T) {
	for name, files := range map[string]gittest.Files{"dirty": {"edited": "old\n", "staged": "old\n"}, "no commits": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.Bare(t, `my "repo" $x; it's 100% 日本語 #1?`)
			gittest.Init(t, r.Dir, files)
			r.Configure(rig.Fixes + "\non attempt && git add done && git commit -qm mine")
			r.Write("staged", "new\n")
			r.Git("add", "staged")
			r.Write("edited", "new\n")
			r.Git("config", "--remove-section", "user")
			r.Git("config", "commit.gpgsign", "true")
			for _, hook := range []string{"pre-commit", "post-commit", "post-checkout", "reference-transaction"} {
				r.Write(".git/hooks/"+hook, "#!/bin/sh\necho $0 >>\"$SCRATCH/hooks\"\nexit 1\n")
			}
			before := checkoutOf(r)

			result := r.Must("run", "Make done", "--id=fix", checkDone)

			assert.Equal(t, before, checkoutOf(r))
			assert.Empty(t, r.Lines("hooks"))
			assert.NotContains(t, r.Git("status", "--porcelain"), ".dogged")
			assert.Equal(t, "fix", r.Git("show", "dogged/fix:done"))
			assert.Regexp(t, `uncommitted.*edited`, result.Stderr)
			assert.NotContains(t, result.Stderr, "dogged.yaml", "the config is read from the checkout, so it is not left behind")
			assert.Contains(t, result.Stdout, "dogged merge fix")
		})
	}
}

func TestTwoRunsSideBySide(t *testing.T) {
	for _, order := range [][2]string{{"host", "guest"}, {"guest", "host"}} {
		t.Run(order[0]+" ends first", func(t *testing.T) {
			r := newRig(t, fixesWhenTold)
			runs := map[string]*rig.Process{}
			for _, id := range []string{"host", "guest"} {
				runs[id] = r.Start("run", "Be the "+id, "--id", id, checkDone)
				awaitAttempts(r, id, 1)
			}
			for _, id := range order {
				r.Touch(id)
				result := runs[id].Wait()
				assert.Equal(t, 0, result.Code, result.Stderr)
			}
			assert.Len(t, r.Calls("attempt"), 2)
		})
	}
}

func TestRunLeavesOtherTasksToUp(t *testing.T) {
	r := newRig(t, fixesWhenTold)
	r.Touch("other")
	r.Touch("mine")
	r.Must("add", "Wait for up", "--id=other", checkDone)
	r.Must("run", "Go now", "--id=mine", checkDone)
	assert.Empty(t, callsFor(r, "other"))
	assert.Equal(t, policy.Queued, r.Show("other").State)

	during := r.Start("run", "See up arrive", "--id=during", checkDone)
	awaitAttempts(r, "during", 1)
	r.Up()
	r.Must("wait", "other")
	r.Touch("during")
	assert.Equal(t, 0, during.Wait().Code)
	assert.Len(t, callsFor(r, "during", "attempt"), 1)

	under := r.Start("run", "Be left to up", "--id=under", checkDone)
	awaitAttempts(r, "under", 1)
	r.Until("run to say who is at work", func() bool { return strings.Contains(under.Output().Stderr, "the executor, scripted, is at work") })
	assert.Contains(t, under.Interrupt().Stderr, "dogged cancel under")
	r.Touch("under")
	r.Must("wait", "under")
	assert.Len(t, callsFor(r, "under", "attempt"), 1)
	assert.Contains(t, r.Expect(1, "up").Stderr, "already running")
}

func TestRunAgainResumesTheSameTask(t *testing.T) {
	r := newRig(t, "on attempt && await go\n"+rig.Fixes)
	start := func(attempts int) *rig.Process {
		run := r.Start("run", "Make done", checkDone)
		r.Until("the executor", func() bool { return len(r.Calls("attempt")) == attempts })
		return run
	}
	stopped := start(1).Interrupt()
	assert.Equal(t, 1, stopped.Code)
	assert.Contains(t, stopped.Stderr, "resumes")
	start(2).Crash()
	r.Touch("go")

	assert.NotContains(t, r.Must("run", "Make done", checkDone).Stderr, "added task")

	assert.Len(t, r.Calls("attempt"), 2, "the run that Ctrl-C stopped is repeated, and the one that outlived kill -9 is not")
	tasks := r.Status().Tasks
	require.Len(t, tasks, 1)
	assert.Equal(t, 1, tasks[0].Iterations)
}
