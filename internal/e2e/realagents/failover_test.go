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
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/mockmodel"
	"dogged/internal/testkit/rig"
)

// noCoolDown makes each task meet the outage for itself.
const noCoolDown = "cool_down: 1ms\nmax_cool_down: 1ms"

func TestReporterWhoseModelServerIsDown(t *testing.T) {
	t.Parallel()
	r := newRig(t, agent.OpenCode, mockmodel.RefusedURL)
	r.Configure(rig.Fixes, noCoolDown)
	for _, mode := range []string{"wait", "fallback", "stop"} {
		shown := rig.Decode[export.Detail](r, "run", "Make done", "--id", mode, checkDone, "--json",
			"--reporter-by=opencode", "--fallback-reporter-by=scripted", "--on-rate-limit", mode)

		switches := shown.EventsOf(task.EventAgentSwitch)
		require.Len(t, switches, 1)
		assert.Equal(t, policy.ConnectionError, switches[0].Trigger)
		assert.Contains(t, switches[0].Cause, "Cannot connect to API")
		assert.Regexp(t, `from: opencode, to: scripted, time: 20.*, trigger: connection_error, cause: .*Cannot connect`,
			r.Read(".dogged/artifacts/"+mode+"/result.md"))
		evidence := gittest.Read(t, filepath.Join(r.Dir, ".dogged/artifacts", mode), "003-report/agent-switch.json")
		assert.Regexp(t, `"ts":"20.*"from":"opencode","to":"scripted","trigger":"connection_error","cause":".*Cannot connect`, evidence)
	}
	assert.Len(t, r.Calls("attempt"), 3)

	r.Expect(1, "run", "Make done", "--id=alone", checkDone, "--reporter-by=opencode", "--on-rate-limit=wait")
	assert.Equal(t, policy.Failed, r.Show("alone").State)
	before := len(r.Calls())
	r.Up()
	r.Must("retry", "alone", "--reporter-by=scripted")
	r.Must("wait", "alone")
	require.Len(t, r.Calls(), before+1)
	assert.Equal(t, "report", r.Calls()[before].Step)
}

// BenchmarkFailover reports the seconds from a real CLI's start to its fallback's: on its first
// start in a fresh HOME, when it unpacks and migrates things, and on later ones.
func BenchmarkFailover(b *testing.B) {
	for _, outage := range []struct{ name, url string }{
		{"refused", mockmodel.RefusedURL},
		{"long-429", mockmodel.Start(b, mockmodel.Always(mockmodel.RateLimited(time.Hour))).URL},
	} {
		for _, kind := range agent.CLIKinds() {
			b.Run(outage.name+"/"+string(kind), func(b *testing.B) {
				r := newRig(b, kind, outage.url)
				first := timeFailover(r, kind)
				var later time.Duration
				for b.Loop() {
					later += timeFailover(r, kind)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(first.Seconds(), "s-first")
				b.ReportMetric(later.Seconds()/float64(b.N), "s-later")
			})
		}
	}
}

// timeFailover runs a task in a new repository, where the CLI is not yet known to be down.
func timeFailover(user *rig.Rig, kind agent.Kind) time.Duration {
	r := *user
	r.Dir = gittest.New(r.T, gittest.Files{"README": "a scratch repository\n"})
	r.Configure(rig.Fixes)
	shown := rig.Decode[export.Detail](&r, "run", "Make done", checkDone, "--json", "--executor-by", string(kind), "--fallback-executor-by=scripted")
	require.NotNil(r.T, shown.Runs[0].Outage)
	require.Equal(r.T, "scripted", shown.Runs[1].Agent)
	return shown.Runs[1].Started.Sub(shown.Runs[0].Started)
}
