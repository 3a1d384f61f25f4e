package chaos

import (
	"fmt"
	"strings"
	"testing"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

// concurrency is the load's limit on agent runs. The agent "single" may have one of them.
const concurrency = 3

// journaled opens a script that notes its begin and its end in $SCRATCH/journal. The order of the
// lines shows what ran beside what.
const journaled = `echo "begin %[1]s $DOGGED_TASK_ID %[2]s" >>"$SCRATCH/journal"
trap 'echo "end %[1]s $DOGGED_TASK_ID %[2]s" >>"$SCRATCH/journal"' EXIT
sleep 0.$(($$ %% 3))
`

// plays acts out each kind of task. A run that was repeated, or lost, changes the steps that follow.
const plays = `first() { [ ! -e "$SCRATCH/$DOGGED_TASK_ID.$1" ] && touch "$SCRATCH/$DOGGED_TASK_ID.$1"; }
case ${DOGGED_TASK_ID%-*}:$DOGGED_STEP in
slow:attempt) first try && echo half >half && reply '{"status": "continue"}' ;;
idle:attempt) exit 0 ;;
replan:attempt) [ $DOGGED_APPROACH = AP-01 ] && exit 1 ;;
repair:review) [ -e mended ] || reply '{"verdict": "reject", "findings": [{"id": "F1", "severity": "major", "summary": "Mend it."}]}' ;;
repair:repair) touch mended ;;
mumble:review) first review && reply 'Hmm.' ;;
approval:attempt) first ask && reply '{"status": "needs_approval", "approval": {"reason": "Pay?", "command": "echo $DOGGED_TASK_ID >>$SCRATCH/paid; sleep 0.2"}}' ;;
*:discovery) reply '{"candidates": []}' ;;
esac
on attempt && touch "$DOGGED_TASK_ID.done"`

// kind is one sort of task in the load, and all that must come of it.
type kind struct {
	name string
	// fields are added to the task. WAVE stands for the number of its wave.
	fields     string
	steps      string
	iterations int
	state      policy.State
}

var kinds = []kind{
	{"slow", "", "attempt attempt review report", 2, policy.Complete},
	{"approval", "", "attempt attempt review report", 1, policy.Complete},
	{"lock-a", "lock: db", "attempt review report", 1, policy.Complete},
	{"lock-b", "lock: db", "attempt review report", 1, policy.Complete},
	{"repair", "", "attempt review repair review report", 2, policy.Complete},
	{"failover", "executor_by: down, fallback_executor_by: single", "attempt review report", 1, policy.Complete},
	{"mumble", "", "attempt review review report", 1, policy.Complete},
	{"replan", "", "attempt replan attempt review report", 2, policy.Complete},
	{"after", "after: [slow-WAVE], setup: test -f slow-WAVE.done", "attempt review report", 1, policy.Complete},
	{"idle", "persistence: standard", "attempt attempt attempt blocker report", 3, policy.DeferredExhausted},
}

func (k kind) id(wave int) string { return fmt.Sprintf("%s-%d", k.name, wave) }

func newLoad(t *testing.T) *rig.Rig {
	r := rig.New(t, gittest.Files{".gitignore": "dogged.yaml\n"})
	agent := func(name, lines string, settings ...string) string {
		return r.Agent(name, fmt.Sprintf(journaled, name, "$DOGGED_STEP")+lines, settings...)
	}
	r.WriteScratch("check.sh", fmt.Sprintf(journaled, "check", "check")+`test -f "$DOGGED_TASK_ID.done"`)
	r.Write("dogged.yaml", "agents:\n"+agent("worker", plays)+agent("single", plays, "max_concurrency: 1")+
		agent("down", "echo ECONNREFUSED >&2; exit 1")+fmt.Sprintf(`roles: {executor: {agent: worker}, critic: {agent: single}}
concurrency: %d
cool_down: 1s
max_cool_down: 1s
profiles: {standard: {max_iterations: 3}}
factory: {theme: Scripted ideas, max_runs_per_day: 10000}
`, concurrency))
	return r
}

// waveFile writes a task file with one task of each kind, and returns its path.
func waveFile(r *rig.Rig, wave int) string {
	var tasks strings.Builder
	for _, k := range kinds {
		fields := strings.ReplaceAll(k.fields, "WAVE", fmt.Sprint(wave))
		fmt.Fprintf(&tasks, "- {id: %s, goal: Play %[1]s, checks: [sh $SCRATCH/check.sh], %s}\n", k.id(wave), fields)
	}
	return r.WriteScratch(fmt.Sprintf("wave-%d.yaml", wave), tasks.String())
}
