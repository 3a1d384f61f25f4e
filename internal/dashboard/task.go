package dashboard

import (
	"net/http"
	"net/url"
	"slices"

	"dogged/internal/evidence"
	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// glimpseBytes is how much of its latest log a task's overview shows.
const glimpseBytes = 16 << 10

// taskHead is the top of each of a task's pages.
type taskHead struct {
	Task ledger.Task
	Tab  string
	// Workflow is the task's page in the Temporal UI; empty until its workflow has run.
	Workflow string
}

func (d *Dashboard) head(r *http.Request, tab string) (taskHead, error) {
	t, err := d.starter.Ledger.Task(r.PathValue("id"))
	head := taskHead{Task: t, Tab: tab}
	if t.RunID != "" {
		head.Workflow = d.temporalUI(r) + "/" + url.PathEscape(t.ID) + "/" + url.PathEscape(t.RunID) + "/history"
	}
	return head, err
}

func (h taskHead) page(template string, content any) page {
	return page{Template: template, Title: h.Task.Title, Section: "/tasks", Content: content}
}

type taskView struct {
	Head taskHead
	export.Detail
	Request    *request
	Approaches []approach
	Plot       *plot
	// Log is the end of the latest log, while the task is running.
	Log *evidence.Excerpt
}

func (d *Dashboard) task(r *http.Request) (page, error) {
	head, err := d.head(r, "overview")
	if err != nil {
		return page{}, err
	}
	detail, err := d.starter.Detail(head.Task.ID)
	if err != nil {
		return page{}, err
	}
	head.Task = detail.Task // the later of the two readings, so that the page agrees with itself
	v := taskView{Head: head, Detail: detail, Approaches: approaches(detail), Plot: plotOf(detail)}
	if detail.PendingApproval != nil {
		v.Request = &request{Approval: *detail.PendingApproval}
	}
	if detail.State == policy.Running {
		v.Log, err = d.glimpse(detail.ID)
	}
	return head.page("task", v), err
}

func (d *Dashboard) glimpse(id string) (*evidence.Excerpt, error) {
	logs, err := evidence.List(d.starter.Workspace.Artifacts(id))
	if err != nil || len(logs) == 0 {
		return nil, err
	}
	latest := logs[len(logs)-1]
	excerpt, err := latest.Before(latest.Size, glimpseBytes)
	return &excerpt, err
}

// approach is one plan and the iterations that were spent on it.
type approach struct {
	ID, Plan string
	Skipped  bool
	Attempts []task.Attempt
}

// approaches groups a task's iterations. It includes plans that were skipped, or have only begun.
func approaches(detail export.Detail) []approach {
	var all []approach
	find := func(id string) *approach {
		i := slices.IndexFunc(all, func(a approach) bool { return a.ID == id })
		if i < 0 {
			i, all = len(all), append(all, approach{ID: id})
		}
		return &all[i]
	}
	for _, event := range detail.Events {
		if event.ApproachID == "" {
			continue
		}
		switch a := find(event.ApproachID); event.Type {
		case task.EventReplan:
			a.Plan = event.Note
		case task.EventApproachSkipped:
			a.Skipped = true
		}
	}
	for _, attempt := range detail.Attempts {
		a := find(attempt.ApproachID)
		a.Attempts = append(a.Attempts, attempt)
	}
	return all
}
