package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dogged/internal/policy"
)

func TestASecondAskGoesToAnAgentThatIsBack(t *testing.T) {
	r := newRig(t, "")
	r.Write("dogged.yaml", "cool_down: 3s\nroles: {executor: {agent: writer}, critic: {agent: main, fallback: spare}}\nagents:\n"+
		r.Agent("writer", "")+r.Agent("main", `on review && [ ! -e "$SCRATCH/back" ] && { `+isRateLimited+`; }`)+
		r.Agent("spare", `await back; reply 'no JSON'`))
	r.Up()
	r.Must("add", "Anything", "--id", "asked")
	r.Until("the fallback", func() bool { return len(r.Calls("review")) >= 2 })
	r.Until("the cool-down to end", func() bool { return !r.Status().Agents[0].Down })
	r.Touch("back")
	r.Await("asked", policy.Complete)
	assert.Equal(t, []string{"main", "spare", "main"}, agentsOf(r.Calls("review")))
}
