package export

import (
	"errors"
	"maps"
	"slices"
	"time"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
	"dogged/internal/workspace"
)

// LogRows is how many of its latest rows each log in the State holds.
const LogRows = 500

// State is dashboard-state.json, and what `dogged status --json` prints.
type State struct {
	Overview
	// Tasks ends with the latest of the lanes' routine tasks.
	Tasks            []ledger.Task   `json:"tasks"`
	PendingApprovals []task.Approval `json:"pendingApprovals"`

	BlockerGateLog        []task.Event `json:"blockerGateLog"`
	PersistenceOverrides  []task.Event `json:"persistenceOverrides"`
	DiminishingReturnsLog []task.Event `json:"diminishingReturnsLog"`
	ApprovalLog           []task.Event `json:"approvalLog"`
	CriticLog             []task.Event `json:"criticLog"`

	Portfolio             portfolio.Portfolio `json:"portfolio"`
	FallbackLog           []task.Cycle        `json:"fallbackLog"`
	DeferredBrowserWrites []BrowserWrite      `json:"deferredBrowserWrites"`
	// Verifications are the unfinished ones, and those of the last week.
	Verifications []task.Verification `json:"verifications"`
}

// Overview is the part of the State that does not grow with the number of tasks.
type Overview struct {
	// Host is nil if nothing is running.
	Host   *workspace.Host     `json:"host"`
	Paused bool                `json:"paused"`
	Counts []ledger.StateCount `json:"counts"`
	Agents []Agent             `json:"agents"`

	WorkspaceIdle         bool `json:"workspaceIdle"`
	DiscoveryFloorCounter int  `json:"discoveryFloorCounter"`
}

// Agent is an agent's health and what it has used today (UTC).
type Agent struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Family string `json:"family"`
	// Outage is nil unless the agent's last run found it unavailable.
	Outage       *policy.Health `json:"outage"`
	Down         bool           `json:"down"`
	MeasuresCost bool           `json:"measures_cost"`
	Today        ledger.Spend   `json:"today"`
}

// ReadState reads the State from the ledger.
func ReadState(ws *workspace.Workspace, l *ledger.Ledger, cfg *config.Config) (State, error) {
	var s State
	var errs []error
	log := func(types ...task.EventType) []task.Event {
		events, err := l.Log(time.Time{}, LogRows, types...)
		errs = append(errs, err)
		return events
	}
	s.BlockerGateLog = log(task.EventBlockerTest)
	s.PersistenceOverrides = log(task.EventPersistence)
	s.DiminishingReturnsLog = log(task.EventDiminishing)
	s.ApprovalLog = log(task.EventApprovalAnswered)
	s.CriticLog = log(task.EventReview, task.EventRepair, task.EventCriticDecision)

	var overviewErr, tasksErr, approvalsErr error
	s.Overview, overviewErr = ReadOverview(ws, l, cfg)
	s.Tasks, tasksErr = l.Tasks(ledger.Filter{})
	s.PendingApprovals, approvalsErr = l.PendingApprovals(0)
	return s, errors.Join(append(errs, overviewErr, tasksErr, approvalsErr, s.readFactory(l))...)
}

func (s *State) readFactory(l *ledger.Ledger) error {
	var errs [4]error
	s.Portfolio, errs[0] = l.Portfolio()
	s.FallbackLog, errs[1] = l.Cycles(0, LogRows)
	s.Verifications, errs[2] = l.Verifications(time.Now().AddDate(0, 0, -7))
	var routine []ledger.Task
	routine, errs[3] = l.RoutineTasks(LogRows)
	s.Tasks, s.DeferredBrowserWrites = append(s.Tasks, routine...), BrowserWrites(s.PendingApprovals)
	return errors.Join(errs[:]...)
}

// BrowserWrite is a write that waits for approval.
type BrowserWrite struct {
	TS        time.Time `json:"ts"`
	TaskID    string    `json:"task_id"`
	Operation string    `json:"operation"`
}

// BrowserWrites picks the browser writes from pending approvals.
func BrowserWrites(approvals []task.Approval) []BrowserWrite {
	writes := []BrowserWrite{}
	for _, a := range approvals {
		if a.Kind == task.ApprovalBrowserWrite {
			writes = append(writes, BrowserWrite{TS: a.TS, TaskID: a.TaskID, Operation: a.Reason})
		}
	}
	return writes
}

// ReadOverview reads the Overview from the ledger.
func ReadOverview(ws *workspace.Workspace, l *ledger.Ledger, cfg *config.Config) (o Overview, err error) {
	o.Host = ws.Host()
	if o.Paused, err = l.Paused(); err != nil {
		return o, err
	}
	if o.Counts, err = l.Counts(ledger.Filter{}); err != nil {
		return o, err
	}
	factory, err := l.Factory()
	if err != nil {
		return o, err
	}
	o.WorkspaceIdle, o.DiscoveryFloorCounter = factory.Idle, factory.FloorCounter
	o.Agents, err = readAgents(l, cfg, time.Now())
	return o, err
}

// readAgents lists the configured agents, and any other that has run today.
func readAgents(l *ledger.Ledger, cfg *config.Config, now time.Time) ([]Agent, error) {
	spends, err := l.SpendSince(now)
	if err != nil {
		return nil, err
	}
	today := map[string]ledger.Spend{}
	for name := range cfg.Agents {
		today[name] = ledger.Spend{Agent: name}
	}
	for _, spend := range spends {
		today[spend.Agent] = spend
	}
	agents := []Agent{}
	for _, name := range slices.Sorted(maps.Keys(today)) {
		health, err := l.Health(name)
		if err != nil {
			return nil, err
		}
		settings, _ := cfg.Agent(name)
		agent := Agent{
			Name: name, Kind: string(settings.Kind), Family: settings.KnownFamily(),
			Down: health.Down(now), MeasuresCost: settings.MeasuresCost(), Today: today[name],
		}
		if health.Strikes > 0 {
			agent.Outage = &health
		}
		agents = append(agents, agent)
	}
	return agents, nil
}

// InPhase counts the tasks in a phase.
func (o Overview) InPhase(phase policy.Phase) int {
	n := 0
	for _, count := range o.Counts {
		if count.State.Phase() == phase {
			n += count.Count
		}
	}
	return n
}
