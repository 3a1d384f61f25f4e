package dashboard

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

const (
	// lately is how far back the home page's figures look.
	lately = 24 * time.Hour
	// homeRows is how many approvals, and how many tasks of each phase, the home page lists.
	homeRows = 10
)

type homeView struct {
	export.Overview
	Figures
	Inbox   []request
	Working []row
	Ended   []row
}

// Figures are what the home page says first.
type Figures struct {
	Parked, AtWork, Running int
	// Done and Short count the tasks that have ended lately: complete, and otherwise.
	Done, Short int
	// TodayUSD and YesterdayUSD are by UTC days, as the cap is. A night often spans both.
	TodayUSD, YesterdayUSD, CapUSD float64
}

// row is a task in a list.
type row struct {
	ledger.Task
	Summary string
}

// request is an approval with the title of the task that asks.
type request struct {
	task.Approval
	Title string
}

func (d *Dashboard) home(*http.Request) (page, error) {
	overview, err := d.starter.Overview()
	if err != nil {
		return page{}, err
	}
	v := homeView{Overview: overview}
	var errs [4]error
	v.Figures, errs[0] = d.figures(overview)
	v.Inbox, errs[1] = d.requests(0, homeRows)
	v.Working, errs[2] = d.working()
	v.Ended, errs[3] = d.rows(ledger.Filter{Phase: policy.Ended, Limit: homeRows})
	return page{Template: "home", Title: "Home", Section: "/", Content: v}, errors.Join(errs[:]...)
}

func (d *Dashboard) figures(overview export.Overview) (Figures, error) {
	since := time.Now().Add(-lately)
	ended, endedErr := d.starter.Ledger.Counts(ledger.Filter{Phase: policy.Ended, Since: since})
	spends, spendErr := d.starter.Ledger.SpendSince(since)
	f := Figures{
		Parked: overview.InPhase(policy.Parked), AtWork: overview.InPhase(policy.Working), Running: inState(overview.Counts, policy.Running),
		Done: inState(ended, policy.Complete), CapUSD: d.starter.Config.Current().MaxCostUSDPerDay,
	}
	f.Short = total(ended) - f.Done
	for _, agent := range overview.Agents {
		f.TodayUSD += agent.Today.CostUSD
	}
	for _, spend := range spends {
		f.YesterdayUSD += spend.CostUSD
	}
	f.YesterdayUSD = max(0, f.YesterdayUSD-f.TodayUSD)
	return f, errors.Join(endedErr, spendErr)
}

func inState(counts []ledger.StateCount, state policy.State) int {
	if i := slices.IndexFunc(counts, func(c ledger.StateCount) bool { return c.State == state }); i >= 0 {
		return counts[i].Count
	}
	return 0
}

// working lists the running tasks first, so that a long queue cannot hide them.
func (d *Dashboard) working() ([]row, error) {
	running, runningErr := d.rows(ledger.Filter{State: policy.Running, Limit: homeRows})
	others, othersErr := d.rows(ledger.Filter{Phase: policy.Working, Limit: homeRows})
	others = slices.DeleteFunc(others, func(other row) bool {
		return slices.ContainsFunc(running, func(r row) bool { return r.ID == other.ID })
	})
	rows := slices.Concat(running, others)
	return rows[:min(len(rows), homeRows)], errors.Join(runningErr, othersErr)
}

func (d *Dashboard) rows(f ledger.Filter) ([]row, error) {
	tasks, err := d.starter.Ledger.Tasks(f)
	rows := make([]row, len(tasks))
	for i, t := range tasks {
		rows[i].Task = t
		if t.State == policy.Complete {
			report, reportErr := d.starter.Ledger.Report(t.ID)
			rows[i].Summary, err = report.Summary, errors.Join(err, reportErr)
		}
	}
	return rows, err
}

// requests lists pending approvals, oldest first, so that a new one never moves those being read.
func (d *Dashboard) requests(offset, limit int) ([]request, error) {
	approvals, err := d.starter.Ledger.PendingApprovals(offset + limit)
	var requests []request
	for _, approval := range approvals[min(offset, len(approvals)):] {
		t, taskErr := d.starter.Ledger.Task(approval.TaskID)
		requests, err = append(requests, request{Approval: approval, Title: t.Title}), errors.Join(err, taskErr)
	}
	return requests, err
}

type inboxView struct {
	Inbox []request
	Pager pager
}

func (d *Dashboard) inbox(r *http.Request) (page, error) {
	parked, countErr := d.count(ledger.Filter{Phase: policy.Parked})
	v := inboxView{Pager: paginate(r, parked)}
	var err error
	v.Inbox, err = d.requests(v.Pager.Offset, pageRows)
	return page{Template: "inbox", Title: "Needs you", Section: "/", Content: v}, errors.Join(countErr, err)
}
