package admission

import (
	"fmt"
	"slices"
	"time"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// view is the workspace at one moment. It reads each fact at most once, so that judging thousands
// of waiters costs a few queries.
type view struct {
	gate   *Gate
	config *config.Config
	now    time.Time
	leases map[string]lease

	loaded  bool
	paused  bool
	spend   []ledger.Spend
	health  map[string]policy.Health
	holders map[string]string
	factory *policy.Situation
}

func (g *Gate) view(leases map[string]lease) *view {
	return &view{
		gate: g, config: g.Config.Current(), now: time.Now().UTC(), leases: leases,
		health: map[string]policy.Health{}, holders: map[string]string{},
	}
}

func (v *view) load() (err error) {
	if v.loaded {
		return nil
	}
	v.loaded = true
	if v.paused, err = v.gate.Ledger.Paused(); err != nil {
		return err
	}
	v.spend, err = v.gate.Ledger.SpendSince(v.now)
	return err
}

func (v *view) count(matches func(lease) bool) int {
	n := 0
	for _, held := range v.leases {
		if matches(held) {
			n++
		}
	}
	return n
}

func (v *view) hostFull(r Request) bool {
	return v.count(func(held lease) bool { return held.host == r.Host }) >= r.Slots
}

func (v *view) decide(r Request) (policy.Admission, error) {
	if !v.gate.Serves(r.TaskID) && (r.Lane == 0 || !v.gate.Serves(policy.Dispatcher)) {
		return policy.Admission{Refusal: &policy.Refusal{State: policy.Queued, Reason: "it waits for `dogged up`"}}, nil
	}
	if refusal, err := v.laneRefusal(r); err != nil || refusal != nil {
		return policy.Admission{Refusal: refusal}, err
	}
	a, err := v.application(r)
	switch {
	case err != nil:
		return policy.Admission{}, err
	case r.Resume != "":
		return a.Resume(r.Resume), nil
	case r.Independent && len(a.Candidates) == 0:
		return policy.Admission{Refusal: &policy.Refusal{State: policy.BlockedIndependence}}, nil
	default:
		return policy.Admit(a), nil
	}
}

func (v *view) application(r Request) (a policy.Application, err error) {
	if err := v.load(); err != nil {
		return a, err
	}
	a = policy.Application{
		Failover: v.config.Failover(r.Routing), Started: r.Started, Paused: v.paused,
		DailyCapUSD: v.config.MaxCostUSDPerDay, Now: v.now,
	}
	for _, spend := range v.spend {
		a.SpentUSD += spend.CostUSD
	}
	for _, run := range r.Failed {
		a.Failed = append(a.Failed, run.Agent)
	}
	for _, name := range v.config.Candidates(r.Role, r.Routing) {
		candidate, err := v.candidate(name, r.Failed)
		if err != nil {
			return a, err
		}
		a.Candidates = append(a.Candidates, candidate)
	}
	if len(r.Writers) > 0 {
		a.Candidates = policy.Critics(a.Candidates, r.Writers, r.Independent)
	}
	a.LockHolder, err = v.lockHolder(r)
	return a, err
}

func (v *view) candidate(name string, failed []task.Run) (c policy.Candidate, err error) {
	settings, _ := v.config.Agent(name) // a name since removed from the config fails when it is run
	c = policy.Candidate{
		Name: name, Family: settings.KnownFamily(), MaxConcurrency: settings.MaxConcurrency, DailyCapUSD: settings.MaxCostUSDPerDay,
		Running: v.count(func(held lease) bool { return held.agent == name }),
	}
	if i := slices.IndexFunc(v.spend, func(s ledger.Spend) bool { return s.Agent == name }); i >= 0 {
		c.SpentUSD = v.spend[i].CostUSD
	}
	c.Health, err = remembered(v.health, name, v.gate.Ledger.Health)
	for _, run := range failed {
		// Another task may have found the agent well since. This call goes by what it saw.
		if run.Agent == name && c.Health.Trigger != run.Outage.Trigger {
			c.Health = policy.Health{Trigger: run.Outage.Trigger, Cause: run.Outage.Cause, Seen: run.Ended, Until: v.now.Add(time.Second)}
		}
	}
	return c, err
}

func (v *view) lockHolder(r Request) (string, error) {
	if r.Lock == "" {
		return "", nil
	}
	for taskID, held := range v.leases {
		if held.lock == r.Lock && taskID != r.TaskID {
			return taskID, nil
		}
	}
	holder, err := remembered(v.holders, r.Lock, v.gate.Ledger.LockHolder)
	if holder == r.TaskID {
		holder = ""
	}
	return holder, err
}

func remembered[T any](known map[string]T, key string, read func(string) (T, error)) (T, error) {
	if value, ok := known[key]; ok {
		return value, nil
	}
	value, err := read(key)
	known[key] = value
	return value, err
}

func (v *view) grant(r Request, admission policy.Admission) Grant {
	grant := Grant{Agent: admission.Agent}
	for _, trigger := range policy.RateLimit.Options() {
		if admission.FallbackReady && v.config.Failover(r.Routing).Switches(trigger) {
			grant.FallbackReady = append(grant.FallbackReady, trigger)
		}
	}
	if down := admission.PassedOver; down != nil {
		grant.Switch = &task.Event{
			// One event for each sighting of the outage, however many runs then pass the agent over.
			Key: fmt.Sprintf("switch:%s:%s:%d", r.Role, down.Name, down.Health.Seen.UnixNano()),
			TS:  v.now, Type: task.EventAgentSwitch, TaskID: r.TaskID,
			Role: r.Role, From: down.Name, To: grant.Agent, Trigger: down.Health.Trigger, Cause: down.Health.Cause,
			Message: fmt.Sprintf("%s switched from %s to %s (%s): %s", r.Role, down.Name, grant.Agent, down.Health.Trigger, down.Health.Cause),
		}
	}
	return grant
}
