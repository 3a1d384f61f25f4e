package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/rig"
)

// The lines of agents that are unavailable.
const (
	refusesConnections = `echo "connect ECONNREFUSED 127.0.0.1:11434" >&2; exit 1`
	isRateLimited      = `echo "Error: 429 Too Many Requests" >&2; exit 1`
	isSignedOut        = `echo "Error: 401 Unauthorized: invalid API key" >&2; exit 1`
)

// needsEveryRole is an agent whose first approach fails, so that the commander is called too.
const needsEveryRole = `on attempt && [ $DOGGED_APPROACH = AP-01 ] && exit 1` + "\n" + rig.Fixes

// outageCase is one cell of the failover table. Its task and its first agent are named after it.
type outageCase struct {
	role, onRateLimit, lines, fallback string
	want                               policy.State
	trigger                            policy.Trigger
}

var outageCases = map[string]outageCase{
	"executor-refused":  {"executor", "stop", refusesConnections, "sound", policy.Complete, policy.ConnectionError},
	"commander-limited": {"commander", "fallback", isRateLimited, "sound", policy.Complete, policy.RateLimit},
	"critic-signed-out": {"critic", "wait", isSignedOut, "sound", policy.Complete, policy.AuthError},
	"reporter-refused":  {"reporter", "wait", refusesConnections, "sound", policy.Complete, policy.ConnectionError},
	"refused-alone":     {"executor", "wait", refusesConnections, "", policy.Failed, ""},
	"limited-alone":     {"executor", "fallback", isRateLimited, "", policy.WaitingRateLimit, ""},
	"told-to-wait":      {"executor", "wait", isRateLimited, "sound", policy.WaitingRateLimit, ""},
	"told-to-stop":      {"executor", "stop", isRateLimited, "sound", policy.Failed, ""},
	"both-down":         {"executor", "fallback", refusesConnections, "refusing", policy.Failed, policy.ConnectionError},
	"one-will-reset":    {"commander", "fallback", isRateLimited, "refusing", policy.WaitingRateLimit, policy.RateLimit},
}

func TestFailoverTable(t *testing.T) {
	r := newRig(t, "")
	agents := r.Agent("sound", needsEveryRole) + r.Agent("refusing", refusesConnections)
	for id, c := range outageCases {
		agents += r.Agent(id, c.lines)
	}
	r.Write("dogged.yaml", "cool_down: 30m\nagents:\n"+agents)
	r.Up()
	for id, c := range outageCases {
		r.Must("add", "Meet "+id, "--id", id, checkDone, "--on-rate-limit", c.onRateLimit,
			"--"+c.role+"-by", id, "--fallback-"+c.role+"-by", c.fallback)
	}
	for id, c := range outageCases {
		shown := r.Await(id, c.want)
		if c.want == policy.Complete {
			assert.Equal(t, 2, shown.Iterations, id)
			assertSwitched(t, r, id, c)
		} else if c.role == "executor" {
			assert.Zero(t, shown.Iterations, id)
			assert.NotContains(t, agentsOf(callsFor(r, id)), "sound", id)
		}
	}

	r.Must("retry", "refused-alone", "--executor-by=sound")
	r.Must("wait", "refused-alone")
}

func assertSwitched(t *testing.T, r *rig.Rig, id string, c outageCase) {
	// A role with no agents of its own has the executor's, and switches with it.
	switches := slices.DeleteFunc(r.Show(id).EventsOf(task.EventAgentSwitch), func(e task.Event) bool { return string(e.Role) != c.role })
	require.Len(t, switches, 1, id)
	got := switches[0]
	assert.Equal(t, fmt.Sprint(c.role, id, c.fallback, c.trigger), fmt.Sprint(got.Role, got.From, got.To, got.Trigger))
	assert.NotEmpty(t, got.Cause)
	assert.Contains(t, r.Read(".dogged/artifacts/"+id+"/result.md"), "trigger: "+string(c.trigger))
	evidence, _ := filepath.Glob(filepath.Join(r.Dir, ".dogged/artifacts", id, "*/agent-switch.json"))
	assert.NotEmpty(t, evidence, id)
}

func TestTwentyTasksShareOneCoolDown(t *testing.T) {
	r := newRig(t, "")
	r.Write("dogged.yaml", "agents:\n"+r.Agent("dead", refusesConnections)+r.Agent("sound", rig.Fixes)+
		"roles: {executor: {agent: dead, fallback: sound}}\nconcurrency: 2\ncool_down: 30m\n")
	r.Must("run", taskFile(r, numberedTasks("task", 20, "review: off")))

	assert.LessOrEqual(t, len(r.Calls()), 20*2+2, "an attempt and a report each, and at most `concurrency` failed calls")
	assert.NotContains(t, r.Read(".dogged/data/factory-state.antipatterns.json"), "fingerprint")
}

func TestShortOutageDoesNotFailTheQueue(t *testing.T) {
	r := newRig(t, refusesConnections, "concurrency: 1", "cool_down: 30m")
	r.Up()
	queueFile(r, numberedTasks("task", 3, ""))
	r.Await("task-1", policy.Failed)
	awaitReason(r, "task-3", "unavailable")
	assert.Equal(t, policy.Queued, r.Show("task-2").State)
	assert.Len(t, r.Calls(), 1)

	r.Agent("scripted", rig.Fixes)
	r.Must("retry", "--failed")
	r.Must("wait", "task-1", "task-2", "task-3")
}

func TestMaxConcurrencyHoldsNoSlot(t *testing.T) {
	r := newRig(t, "")
	r.Write("dogged.yaml", "agents:\n"+r.Agent("local", "await go\n"+rig.Fixes, "max_concurrency: 1")+r.Agent("other", rig.Fixes))
	r.Up()
	r.Must("add", "Go first", "--id=first", checkDone)
	awaitAttempts(r, "first", 1)
	queueFile(r, numberedTasks("later", 2, ""))
	awaitReason(r, "later-2", "busy")
	r.Must("run", "Use the other", "--executor-by=other", checkDone)
	assert.Equal(t, []string{"local", "other"}, agentsOf(r.Calls("attempt")))

	r.Touch("go")
	r.Must("wait", "first", "later-1", "later-2")
}

func TestRateLimitWaitSurvivesARestart(t *testing.T) {
	r := newRig(t, `on attempt && date +%s >>$SCRATCH/times
[ -e $SCRATCH/limited ] || { touch $SCRATCH/limited; echo "Rate limit reached. Try again in 12 seconds." >&2; exit 1; }
`+rig.Fixes, "cool_down: 30m")
	up := r.Up()
	r.Must("add", "Make done", "--id=fix", checkDone)
	awaitReason(r, "fix", "Rate limit")
	up.Crash()
	r.Up()

	assert.Equal(t, 1, r.Await("fix", policy.Complete).Iterations)
	times := pluck(r.Lines("times"), func(line string) time.Time {
		seconds, _ := strconv.ParseInt(line, 10, 64)
		return time.Unix(seconds, 0)
	})
	require.Len(t, times, 2)
	assert.GreaterOrEqual(t, times[1].Sub(times[0]), 12*time.Second)
}
