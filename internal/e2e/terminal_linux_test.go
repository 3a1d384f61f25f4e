package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dogged/internal/policy"
)

func TestRunAsksForApprovalOnATerminal(t *testing.T) {
	r := newRig(t, asksToPublish)
	r.Up()
	const question = "[a]pprove"

	later := r.OnTerminal("run", "Publish", "--id=publish", checkDone)
	later.Answer(question, "l\n")
	assert.Equal(t, 3, later.Wait().Code)

	approved := r.OnTerminal("run", "Publish", "--id=publish", checkDone)
	approved.Answer(question, "what?\n")
	approved.Answer(question, "a\n")
	assert.Equal(t, 0, approved.Wait().Code)
	assert.Contains(t, approved.Screen(), ">>$SCRATCH/published")
	assert.NotContains(t, approved.Screen(), "\x1b[2K")

	modified := r.OnTerminal("run", "Draft", "--id=draft", checkDone)
	modified.Answer(question, "m\n")
	modified.Answer("instead?", "Only draft it.\n")
	assert.Equal(t, 0, modified.Wait().Code)
	assert.Contains(t, r.Prompt("draft", "attempt"), "Only draft it.")

	elsewhere := r.OnTerminal("run", "Be answered elsewhere", "--id=elsewhere", checkDone)
	elsewhere.Answer(question, "")
	r.Must("reject", "elsewhere")
	assert.Equal(t, 1, elsewhere.Wait().Code)
	assert.Equal(t, []string{"publish"}, r.Lines("published"))
}

func TestKeysTypedBeforeTheQuestionApproveNothing(t *testing.T) {
	r := newRig(t, "await go\n"+asksToPublish)
	run := r.OnTerminal("run", "Publish", "--id=publish", checkDone)
	run.Answer("added task", "y\n")
	r.Touch("go")
	run.Answer("[a]pprove", "l\n")

	assert.Equal(t, 3, run.Wait().Code)
	assert.Equal(t, policy.BlockedApproval, r.Show("publish").State)
}
