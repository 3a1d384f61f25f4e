package rig

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"dogged/internal/testkit/gittest"
)

// script is a scripted agent around a test's own lines. It logs the call, keeps the prompt, and
// gives a sound reply to any step that those lines leave alone. They can use:
//
//	$prompt         the prompt
//	on STEP...      true in one of these steps
//	reply JSON      print this and end
//	await NAME      wait until $SCRATCH/NAME exists
const script = `prompt=$(cat)
echo "%[1]s $DOGGED_TASK_ID $DOGGED_STEP ${DOGGED_APPROACH:--} ${DOGGED_ITERATION:-0}" >>"$SCRATCH/calls"
printf '%%s\n' "$prompt" >"$SCRATCH/prompt-$DOGGED_TASK_ID-$DOGGED_STEP"
on() { case " $* " in *" $DOGGED_STEP "*) return 0 ;; esac; return 1; }
reply() { printf '%%s\n' "$1"; exit 0; }
await() { while [ ! -e "$SCRATCH/$1" ]; do sleep 0.05; done; }
%[2]s
case $DOGGED_STEP in
replan) reply "{\"plan\": \"the plan after $DOGGED_APPROACH\", \"approach\": \"after-$DOGGED_APPROACH\"}" ;;
blocker) reply '{"uncontrollable": false, "reason": "merely hard"}' ;;
review) reply '{"verdict": "pass", "findings": []}' ;;
diminishing) reply '{"decision": "replan", "reason": "try another way"}' ;;
report) reply '{"summary": "A scripted summary.", "learning": "A scripted learning."}' ;;
esac
`

// Fixes is the lines of an agent that makes the check "test -f done" pass.
const Fixes = `on attempt && echo "$DOGGED_TASK_ID" >done`

// Agent writes a scripted agent, and returns its entry for the config's "agents". Its name is also
// its family. Writing it again changes the agent's next run.
func (r *Rig) Agent(name, lines string, settings ...string) string {
	gittest.Write(r.T, r.Scratch, gittest.Files{name + ".sh": fmt.Sprintf(script, name, lines)})
	fields := append([]string{"kind: command", "family: " + name, fmt.Sprintf("command: [sh, %q]", filepath.Join(r.Scratch, name+".sh"))}, settings...)
	return fmt.Sprintf("  %s: {%s}\n", name, strings.Join(fields, ", "))
}

// Configure writes a dogged.yaml with one scripted agent, named scripted, and more lines after it.
func (r *Rig) Configure(lines string, more ...string) {
	r.Write("dogged.yaml", "agents:\n"+r.Agent("scripted", lines)+strings.Join(more, "\n")+"\n")
}

// Call is one run of a scripted agent.
type Call struct {
	Agent, TaskID, Step, Approach string
	Iteration                     int
}

// Calls returns the scripted agents' runs so far: of these steps, or else all.
func (r *Rig) Calls(steps ...string) []Call {
	var calls []Call
	for _, line := range r.Lines("calls") {
		f := strings.Fields(line)
		iteration, _ := strconv.Atoi(f[4])
		if len(steps) == 0 || slices.Contains(steps, f[2]) {
			calls = append(calls, Call{f[0], f[1], f[2], f[3], iteration})
		}
	}
	return calls
}

// Prompt returns the last prompt of one step of a task.
func (r *Rig) Prompt(taskID, step string) string {
	return gittest.Read(r.T, r.Scratch, "prompt-"+taskID+"-"+step)
}
