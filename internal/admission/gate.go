// Package admission is the gate that every agent run passes as its activity starts. It gathers
// the facts, lets policy.Admit decide, and knows which refused tasks are worth waking.
package admission

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/task"
)

// Request asks leave for one agent run of a task.
type Request struct {
	TaskID string `json:"task_id"`
	// Key, with the agent's name, makes the run's key: see RunKey.
	Key string `json:"key"`
	// Host is the machine that asks, and Slots how many runs it may have at once.
	Host  string `json:"host"`
	Slots int    `json:"slots"`

	Role    policy.Role  `json:"role"`
	Routing task.Routing `json:"routing,omitzero"`
	Lock    string       `json:"lock,omitempty"`
	Rank    int          `json:"rank"`
	Started bool         `json:"started,omitempty"`
	// Lane is the lane that the task works for, or 0 for a user's task.
	Lane policy.Lane `json:"lane,omitempty"`

	// Writers are the model families that a critic should, or with Independent must, differ from.
	Writers     []string `json:"writers,omitempty"`
	Independent bool     `json:"independent,omitempty"`

	// Failed are the runs of this same call that found their agent unavailable.
	Failed []task.Run `json:"failed,omitempty"`
	// Resume names an agent that was admitted before, and is not to be held up now.
	Resume string `json:"resume,omitempty"`
}

// RunKey returns the key, and the folder, of an agent's run for a request's Key.
func RunKey(key, agent string) string { return key + "-" + agent }

// Grant is the gate's answer. With neither an agent nor a refusal, no agent is left to try.
type Grant struct {
	Agent string `json:"agent,omitempty"`
	// FallbackReady lists the triggers on which another agent could take over at once.
	FallbackReady []policy.Trigger `json:"fallback_ready,omitempty"`
	Switch        *task.Event      `json:"switch,omitempty"`
	// Guidance is for the run's prompt. It comes this way because only the home has it.
	Guidance prompt.Guidance `json:"guidance,omitzero"`
	// WasWaiting says that the task's workflow does not yet know that it runs.
	WasWaiting bool            `json:"was_waiting,omitempty"`
	Refusal    *policy.Refusal `json:"refusal,omitempty"`
}

// Options are what a Gate needs.
type Options struct {
	Ledger *ledger.Ledger
	Config *config.Source
	// Serves says whether this host runs a task's agents at all.
	Serves func(taskID string) bool
	// Outlived says whether a run that was open when the last host stopped may still be going.
	Outlived func(task.Run) bool
	// Freed is called when something was let go that a waiting task may need.
	Freed func()
	// Guidance, if set, returns a role's guidance.
	Guidance func(policy.Role) string
	// NoLaneAgents says that the home, which alone runs lanes, runs no agents.
	NoLaneAgents bool
}

// Gate admits agent runs for a whole workspace.
type Gate struct {
	Options

	mu      sync.Mutex
	leases  map[string]lease
	waiters map[string]waiter
	// tidying holds the ids of the tasks whose worktrees are being removed.
	tidying sync.Map
}

// lease is what one task's activity holds, by task id.
type lease struct {
	host, agent, lock, runKey string
	lane                      bool
}

// Open returns a gate that takes over the runs and the waiters of the last host.
func Open(o Options) (*Gate, error) {
	g := &Gate{Options: o, leases: map[string]lease{}, waiters: map[string]waiter{}}
	stored, err := o.Ledger.Waiters()
	if err != nil {
		return nil, err
	}
	for _, data := range stored {
		var w waiter
		if err := json.Unmarshal(data, &w); err != nil {
			return nil, fmt.Errorf("read a waiting task's request: %w", err)
		}
		g.waiters[w.TaskID] = w
	}
	runs, err := o.Ledger.OpenRuns()
	for _, run := range runs {
		t, _ := o.Ledger.Task(run.TaskID) // a run has its task
		// A host that runs no lanes would never take a lane's run up, and so never free its slot.
		takenUp := t.Lane == 0 || o.Serves(policy.Dispatcher)
		if _, waits := g.waiters[run.TaskID]; !waits && takenUp && o.Outlived(run) {
			g.leases[run.TaskID] = lease{host: run.Host, agent: run.Agent, runKey: run.Key, lane: t.Lane != 0}
		}
	}
	return g, err
}

// Admit answers a request. A task that is refused is remembered, for Wake.
func (g *Gate) Admit(_ context.Context, r Request) (Grant, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	held := g.leases[r.TaskID]
	delete(g.leases, r.TaskID)
	delete(g.waiters, r.TaskID)

	t, err := g.Ledger.Task(r.TaskID)
	if err != nil {
		return Grant{}, err
	}
	if t.Phase == policy.Ended {
		return Grant{Refusal: &policy.Refusal{State: t.State, Reason: "the task has ended"}}, nil
	}
	v := g.view(g.leases)
	if _, tidying := g.tidying.Load(r.TaskID); tidying {
		return Grant{Refusal: &policy.Refusal{State: policy.Queued, Reason: "its old worktree is being removed", Until: v.now.Add(time.Second)}}, nil
	}
	if r.Resume == "" && v.hostFull(r) {
		full := &policy.Refusal{State: policy.Queued, Reason: "every slot is in use"}
		if v.lanesInTheWay(r) {
			return Grant{Refusal: full}, g.remember(r, t.Added)
		}
		// Temporal's slots do not know of agents that outlived a crash. Their activities are back in seconds.
		full.Until = v.now.Add(time.Second)
		return Grant{Refusal: full}, nil
	}
	admission, err := v.decide(r)
	switch {
	case err != nil:
		return Grant{}, err
	case admission.Refusal != nil:
		return Grant{Refusal: admission.Refusal}, g.remember(r, t.Added)
	case admission.Agent == "":
		return Grant{}, nil
	}

	grant := v.grant(r, admission)
	if grant.Guidance, err = g.guidance(r.Role); err != nil {
		return Grant{}, err
	}
	grant.WasWaiting = t.State != policy.Running
	run := task.Run{Key: RunKey(r.Key, grant.Agent), TaskID: r.TaskID, Role: r.Role, Agent: grant.Agent, Host: r.Host, Started: v.now}
	if r.Resume != "" && held.agent != "" && held.host == r.Host && held.runKey != run.Key {
		// After a crash a call goes through its finished runs again, while a later one is still going.
		g.leases[r.TaskID] = held
		return grant, nil
	}
	if err := g.Ledger.BeginRun(ledger.Admitted{Run: run, Lock: r.Lock, Switch: grant.Switch}); err != nil {
		return Grant{}, err
	}
	g.leases[r.TaskID] = lease{host: r.Host, agent: grant.Agent, lock: r.Lock, runKey: run.Key, lane: r.Lane != 0}
	return grant, nil
}

// EndRun records a finished run and frees its agent. The task keeps its slot, for its checks.
func (g *Gate) EndRun(_ context.Context, run task.Run) error {
	cfg := g.Config.Current()
	g.mu.Lock()
	defer g.mu.Unlock()
	if held := g.leases[run.TaskID]; held.host == run.Host && held.runKey == run.Key {
		held.agent = ""
		g.leases[run.TaskID] = held
	}
	return g.Ledger.EndRun(run, policy.CoolDown{First: time.Duration(cfg.CoolDown), Most: time.Duration(cfg.MaxCoolDown)})
}

// Release frees what a task's activity held on a host.
func (g *Gate) Release(_ context.Context, taskID, host string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.leases[taskID].host == host {
		delete(g.leases, taskID)
		if len(g.waiters) > 0 {
			g.Freed()
		}
	}
	return nil
}

// Forget drops all that the gate knows of a task that has ended.
func (g *Gate) Forget(taskID string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.leases, taskID)
	delete(g.waiters, taskID)
	g.Freed()
}
