package chaos

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/testkit/rig"
)

// owner is the user: it adds waves of tasks, approves, and asks for sweeps. Its commands are killed
// along with `dogged up`, and it gives each again until it succeeds.
type owner struct {
	*rig.Rig
	// waves counts those whose `dogged add` has succeeded.
	waves                          int
	adding, approving, dispatching *rig.Process
	// owesWave says that an add was begun, and has not succeeded yet.
	owesWave bool
}

// state reads the exported state, which unlike `dogged status` takes no time from the load.
func (o *owner) state() (state export.State) {
	data, _ := os.ReadFile(filepath.Join(o.Dir, ".dogged", "data", "dashboard-state.json")) // there is none at first
	_ = json.Unmarshal(data, &state)
	return state
}

func isAtWork(state export.State) bool {
	return slices.ContainsFunc(state.Tasks, func(t ledger.Task) bool { return t.State == policy.Running })
}

// tend gives the commands that are due, and waits for none.
func (o *owner) tend(wantsMore bool) {
	state := o.state()
	if o.adding != nil && o.adding.Ended() {
		if o.adding.Wait().Code == 0 {
			o.waves, o.owesWave = o.waves+1, false
		}
		o.adding = nil
	}
	// A new wave follows the end of the last, which leaves a gap for the lanes that need an agent.
	if o.adding == nil && (o.owesWave || wantsMore && o.ended(state) == o.waves*len(kinds)) {
		o.adding, o.owesWave = o.Start("add", waveFile(o.Rig, o.waves+1)), true
	}
	if isOver(o.approving) && len(state.PendingApprovals) > 0 {
		o.approving = o.Start("approve", state.PendingApprovals[0].ID)
	}
	if wantsMore && o.dispatching == nil {
		o.dispatching = o.Start("dispatch")
	}
}

func isOver(command *rig.Process) bool { return command == nil || command.Ended() }

// ended counts the load's tasks that have ended.
func (o *owner) ended(state export.State) (n int) {
	for _, t := range state.Tasks {
		if t.Phase == policy.Ended && isOfLoad(t.ID, o.waves) {
			n++
		}
	}
	return n
}

func isOfLoad(id string, waves int) bool {
	for wave := 1; wave <= waves; wave++ {
		if slices.ContainsFunc(kinds, func(k kind) bool { return k.id(wave) == id }) {
			return true
		}
	}
	return false
}

func (o *owner) killCommands() {
	for _, command := range []*rig.Process{o.adding, o.approving, o.dispatching} {
		if command != nil {
			command.Crash()
		}
	}
	o.dispatching = nil
}

// finish lets all work come to its end, and returns the lanes' tasks up to its one last sweep.
func (o *owner) finish() (laneTasks []string) {
	o.Until("every task to end", func() bool {
		o.tend(o.waves == 0)
		return o.waves > 0 && !o.owesWave && o.ended(o.state()) == o.waves*len(kinds)
	})
	for _, t := range o.Status().Tasks {
		if !isOfLoad(t.ID, o.waves) {
			laneTasks = append(laneTasks, t.ID)
		}
	}
	o.Must("dispatch")
	o.Until("the lanes' tasks to end", func() bool { return o.Status().InPhase(policy.Working) == 0 })
	o.Must("pause") // Dogged may begin another sweep by itself
	o.Until("the agents to end", func() bool { return !isAtWork(o.Status()) })
	o.killCommands()
	return laneTasks
}
