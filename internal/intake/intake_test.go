package intake

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/internal/worktree"
)

// newDesk returns a desk that has taken in the task "known", and the folder of its repository.
func newDesk(t *testing.T) (Desk, string) {
	root := gittest.New(t, gittest.Files{config.FileName: "agents: {script: {kind: command, command: [sh]}}\ndefaults: {setup: npm ci}\n"})
	cfg, err := config.Load(root)
	require.NoError(t, err)
	repo, err := worktree.Open(t.Context(), root)
	require.NoError(t, err)
	books, err := ledger.Open(filepath.Join(t.TempDir(), "ledger.db"))
	require.NoError(t, err)
	t.Cleanup(books.Close)

	desk := Desk{Config: cfg, Repo: repo, Ledger: books}
	batch, err := desk.Check(t.Context(), []task.Spec{{ID: "known", Goal: "g"}})
	require.NoError(t, err)
	require.NoError(t, desk.Enter(batch))
	return desk, root
}

func TestABatchGetsIDsDefaultsAndABase(t *testing.T) {
	desk, root := newDesk(t)
	desk.Config.Defaults.Setup = "make deps" // which does not make "known" another task
	batch, err := desk.Check(t.Context(), []task.Spec{
		{Goal: "Fix it", After: task.List{"known", "later"}}, {Goal: "Fix it"}, {ID: "known", Goal: "g"}, {ID: "later", Goal: "g"},
	})
	require.NoError(t, err)
	assert.NotEqual(t, batch.IDs[0], batch.IDs[1])
	assert.Equal(t, []string{"known", "later"}, batch.IDs[2:])
	require.Len(t, batch.New, 3)
	assert.Equal(t, "make deps", batch.New[0].Spec.Setup)
	assert.Equal(t, gittest.Git(t, root, "rev-parse", "HEAD"), batch.New[0].BaseCommit)
}

func TestAUsersChoiceOfProfileBeatsTheClass(t *testing.T) {
	desk, _ := newDesk(t)
	const asks = "g\npersistence: exhaustive"
	for _, tc := range []struct {
		spec     task.Spec
		budget   int
		chosenBy string
	}{
		{task.Spec{Goal: "g"}, 20, ""},
		{task.Spec{Goal: "g", Class: policy.ClassDigest}, 12, ""},
		{task.Spec{Goal: asks, Class: policy.ClassDigest}, 30, "goal"},
		{task.Spec{Goal: asks, Persistence: policy.Standard}, 12, "task"},
	} {
		batch, err := desk.Check(t.Context(), []task.Spec{tc.spec})
		require.NoError(t, err)
		_, chosenBy := Profile(desk.Config, batch.New[0].Spec)
		assert.Equal(t, tc.budget, batch.New[0].Budget)
		assert.Equal(t, tc.chosenBy, chosenBy)
	}
}

func TestAFaultNamesItsTaskAndField(t *testing.T) {
	desk, root := newDesk(t)
	gittest.Git(t, root, "branch", "dogged/left-over")
	for want, spec := range map[string]task.Spec{
		"id: known is taken by a task with other content": {ID: "known", Goal: "other"},
		"id: known is taken":                              {ID: "KNOWN", Goal: "g"},
		"id: First is given twice":                        {ID: "First", Goal: "g"},
		"id: the branch dogged/left-over exists already":  {ID: "left-over", Goal: "g"},
		"after: there is no task nobody":                  {Goal: "g", After: task.List{"nobody"}},
		"after: the tasks wait for each other: b → c → b": {ID: "b", Goal: "g", After: task.List{"c"}},
		"base: ":     {Goal: "g", Base: "no-such-branch"},
		"critic_by:": {Goal: "g", Routing: task.Routing{CriticBy: "nobody"}},
	} {
		_, err := desk.Check(t.Context(), []task.Spec{{ID: "first", Goal: "g"}, spec, {ID: "c", Goal: "g", After: task.List{"b"}}})
		assert.ErrorContains(t, err, want)
		if fault, ok := errors.AsType[*Error](err); assert.True(t, ok, want) {
			assert.Equal(t, 1, fault.Index, want)
		}
	}
}
