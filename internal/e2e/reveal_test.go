//go:build integration

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

func TestRevealShowsOneStoreToOneAgent(t *testing.T) {
	r := newRig(t, "")
	require.Zero(t, r.Shell(`mkdir ~/.aws ~/.ssh && echo cloud >~/.aws/key && echo shell >~/.ssh/key`).Code)
	const look = `cat ~/.aws/key ~/.ssh/key >>"$SCRATCH/seen-by-$DOGGED_ROLE"`
	r.Write("dogged.yaml", "sandbox: required\nroles: {critic: {agent: other}}\nagents:\n"+
		r.Agent("cloud", look+"\n"+rig.Fixes, `reveal: ["~/.aws"]`)+r.Agent("other", look))
	r.Must("run", "look", checkDone, "--check", look+" || true")
	assert.Equal(t, []string{"cloud"}, r.Lines("seen-by-executor"))
	assert.Empty(t, r.Lines("seen-by-critic"))
	assert.Empty(t, r.Lines("seen-by-"), "checks")
}
