package dashboard

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/starter"
)

type tasksView struct {
	Filter ledger.Filter
	// Counts are by state, among all that match the search.
	Counts []ledger.StateCount
	All    int
	Rows   []row
	Pager  pager
}

func (d *Dashboard) tasks(r *http.Request) (page, error) {
	filter, err := readFilter(r)
	if err != nil {
		return page{}, starter.InputError{Err: err}
	}
	counts, countsErr := d.starter.Ledger.Counts(ledger.Filter{Search: filter.Search})
	states := policy.Queued.Options()
	slices.SortFunc(counts, func(a, b ledger.StateCount) int { return slices.Index(states, a.State) - slices.Index(states, b.State) })
	matches, matchesErr := d.count(filter)

	v := tasksView{Filter: filter, Counts: counts, All: total(counts), Pager: paginate(r, matches)}
	filter.Offset, filter.Limit = v.Pager.Offset, pageRows
	v.Rows, err = d.rows(filter)
	return page{Template: "tasks", Title: "Tasks", Section: "/tasks", Content: v}, errors.Join(countsErr, matchesErr, err)
}

func readFilter(r *http.Request) (ledger.Filter, error) {
	query := r.URL.Query()
	state, stateErr := policy.Choose("state", query.Get("state"), policy.Queued.Options()...)
	phase, phaseErr := policy.Choose("phase", query.Get("phase"), policy.Working, policy.Parked, policy.Ended)
	return ledger.Filter{State: state, Phase: phase, Search: strings.TrimSpace(query.Get("q"))}, errors.Join(stateErr, phaseErr)
}
