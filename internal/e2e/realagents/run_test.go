//go:build integration

package realagents

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
	"dogged/internal/export"
	"dogged/internal/testkit/mockmodel"
	"dogged/internal/testkit/rig"
)

func TestRunWithNoConfig(t *testing.T) {
	eachCLI(t, func(t *testing.T, kind agent.Kind) {
		r := newRig(t, kind, mockmodel.Start(t, soundModel).URL)

		shown := rig.Decode[export.Detail](r, "run", "Make the file done", "--id=fix", checkDone, "--json")

		assert.Equal(t, "by the model", r.Git("show", "dogged/fix:done"))
		assert.Equal(t, "The mock made the file.", shown.Summary)
		require.Len(t, shown.Runs, 3)
		for _, run := range shown.Runs {
			assert.Equal(t, string(kind), run.Agent)
			assert.Positive(t, run.OutputTokens)
		}
		worktree := r.Git("for-each-ref", "--format=%(worktreepath)", "refs/heads/dogged/fix")
		assert.FileExists(t, filepath.Join(worktree, "done"))
		assert.NoFileExists(t, filepath.Join(worktree, "by-critic"))
		assert.Regexp(t, `ok +agent `+string(kind), r.Must("doctor").Stdout)
	})
}

func TestOne429WithNoFallback(t *testing.T) {
	eachCLI(t, func(t *testing.T, kind agent.Kind) {
		r := newRig(t, kind, mockmodel.Start(t, func(request mockmodel.Request) mockmodel.Reply {
			if request.Number == 1 {
				return mockmodel.RateLimited(time.Second)
			}
			return soundModel(request)
		}).URL)

		shown := rig.Decode[export.Detail](r, "run", "Make the file done", checkDone, "--review=off", "--json")

		assert.Equal(t, 1, shown.Iterations)
	})
}
