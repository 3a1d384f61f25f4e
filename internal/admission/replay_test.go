package admission

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/task"
)

func TestARunKeepsItsAgentWhileItsCallIsReplayed(t *testing.T) {
	p := newPorch(t)
	require.Equal(t, "main", p.apply(Request{TaskID: "first"}).Agent)
	outage := p.finish(task.Run{TaskID: "first", Agent: "main", Outage: &policy.Outage{Trigger: policy.RateLimit, ResetAt: time.Now().Add(time.Hour)}})
	require.Equal(t, "spare", p.apply(Request{TaskID: "first", Failed: []task.Run{outage}}).Agent)

	for range 2 {
		p.restart()
		require.Equal(t, "main", p.apply(Request{TaskID: "first", Resume: "main"}).Agent)
		require.NoError(t, p.gate.EndRun(p.Context(), outage))

		refusal := p.apply(Request{TaskID: "second"}).Refusal
		require.NotNil(t, refusal)
		assert.Contains(t, refusal.Reason, "spare is busy")
	}
}
