package admission

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"dogged/internal/policy"
)

// waiter is a refused request, as it will be made again.
type waiter struct {
	Request
	Added time.Time `json:"added"`
	// woken is when the task was last told to apply again.
	woken time.Time
}

// patience is how long a woken task keeps its place before those behind it are woken too.
const patience = 5 * time.Second

func (g *Gate) remember(r Request, added time.Time) error {
	r.Failed, r.Resume = nil, ""
	if r.Started && r.Lane == 0 {
		r.Rank = policy.RankStarted
	}
	w := waiter{Request: r, Added: added}
	data, err := json.Marshal(w)
	if err != nil {
		return err
	}
	g.waiters[r.TaskID] = w
	return g.Ledger.AddWaiter(r.TaskID, data)
}

// Wake calls wake for each waiting task that would now be admitted: started tasks first, then by
// priority, then by age. Each counts against the limits of those behind it, so that one freed lock
// wakes one task.
func (g *Gate) Wake(wake func(taskID string) error) error {
	ready, err := g.ready()
	for _, taskID := range ready {
		if failed := wake(taskID); failed != nil {
			err = failed
			g.update(taskID, func(w *waiter) { w.woken = time.Time{} })
		}
	}
	return err
}

func (g *Gate) update(taskID string, change func(*waiter)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if w, waits := g.waiters[taskID]; waits {
		change(&w)
		g.waiters[taskID] = w
	}
}

func (g *Gate) ready() (taskIDs []string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.waiters) == 0 {
		return nil, nil
	}
	v := g.view(maps.Clone(g.leases))
	for _, w := range slices.SortedFunc(maps.Values(g.waiters), byTurn) {
		if !w.woken.IsZero() && v.now.Sub(w.woken) > patience {
			delete(g.waiters, w.TaskID) // it is in Temporal's queue, and will apply when it gets a slot
			continue
		}
		if v.lanesInTheWay(w.Request) && v.hostFull(w.Request) {
			continue
		}
		admission, err := v.decide(w.Request)
		if err != nil {
			return taskIDs, err
		}
		if admission.Refusal != nil {
			continue
		}
		v.reserve(w.Request, admission.Agent)
		if w.woken.IsZero() {
			w.woken = v.now
			g.waiters[w.TaskID] = w
			taskIDs = append(taskIDs, w.TaskID)
		}
	}
	return taskIDs, nil
}

// reserve counts a woken task against its lock and its agent's limit, where it has either, and
// against its host's slots where Temporal does not.
func (v *view) reserve(r Request, agent string) {
	if v.lanesInTheWay(r) {
		v.leases[r.TaskID] = lease{host: r.Host, agent: agent, lock: r.Lock}
	} else if settings, _ := v.config.Agent(agent); r.Lock != "" || settings.MaxConcurrency > 0 {
		v.leases[r.TaskID] = lease{agent: agent, lock: r.Lock}
	}
}

func byTurn(a, b waiter) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), a.Added.Compare(b.Added), cmp.Compare(a.TaskID, b.TaskID))
}
