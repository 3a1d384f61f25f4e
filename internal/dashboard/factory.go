package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"dogged/internal/export"
	"dogged/internal/portfolio"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/starter"
)

// recentCycles is how many rows of the fallback log the lanes' page lists.
const recentCycles = 20

type portfolioView struct {
	Groups []candidateGroup
	Pager  pager
}

// candidateGroup is the candidates of one status.
type candidateGroup struct {
	Status     portfolio.Status
	Candidates portfolio.Portfolio
}

func (d *Dashboard) portfolio(r *http.Request) (page, error) {
	candidates, err := d.starter.Portfolio()
	var v portfolioView
	candidates, v.Pager = pageOf(r, candidates)
	for _, status := range []portfolio.Status{portfolio.Top, portfolio.New, portfolio.Watchlist, portfolio.Rejected} {
		if group := candidates.With(status); len(group) > 0 {
			v.Groups = append(v.Groups, candidateGroup{status, group})
		}
	}
	return page{Template: "portfolio", Title: "Portfolio", Section: "/portfolio", Content: v}, err
}

func (d *Dashboard) pin(r *http.Request) (string, error) {
	_, err := d.starter.PinCandidate(r.PathValue("candidate"))
	return fmt.Sprintf("Pinned %s.", r.PathValue("candidate")), err
}

func (d *Dashboard) drop(r *http.Request) (string, error) {
	_, err := d.starter.DropCandidate(r.PathValue("candidate"), d.options.By)
	return fmt.Sprintf("Dropped %s.", r.PathValue("candidate")), err
}

// artifactLink returns where the dashboard shows a file that a record names from the workspace's root.
func artifactLink(ref string) string {
	name := strings.TrimPrefix(ref, workspace.EvidenceRef("", "")+"/")
	id, file, _ := strings.Cut(name, "/")
	return fileLink(id, file)
}

type lanesView struct {
	export.Lanes
	// Cycles has the latest first.
	Cycles []task.Cycle
}

func (d *Dashboard) lanes(*http.Request) (page, error) {
	lanes, lanesErr := d.starter.Lanes()
	cycles, cyclesErr := d.starter.Ledger.Cycles(0, recentCycles)
	slices.Reverse(cycles)
	return page{Template: "lanes", Title: "Lanes", Section: "/lanes", Content: lanesView{lanes, cycles}}, errors.Join(lanesErr, cyclesErr)
}

type digestView struct {
	export.Digest
	Period time.Duration
	// Inbox has the first of the Parked approvals.
	Inbox  []request
	Parked int
	Rows   []row
}

// Periods lists the periods on offer.
func (digestView) Periods() []period {
	const day = 24 * time.Hour
	return []period{{"8 hours", 8 * time.Hour}, {"24 hours", day}, {"3 days", 3 * day}, {"7 days", 7 * day}}
}

type period struct {
	Name   string
	Length time.Duration
}

// digest covers the period in the query's "since".
func (d *Dashboard) digest(r *http.Request) (page, error) {
	length := task.Duration(export.DigestPeriod)
	if since := r.URL.Query().Get("since"); since != "" {
		if err := length.UnmarshalText([]byte(since)); err != nil {
			return page{}, starter.InputError{Err: err}
		}
	}
	v := digestView{Period: time.Duration(length)}
	var err error
	if v.Digest, err = d.starter.Digest(time.Now().Add(-v.Period)); err != nil {
		return page{}, err
	}
	v.Parked = len(v.PendingApprovals)
	for _, result := range v.Results {
		v.Rows = append(v.Rows, row{Task: result.Task, Summary: result.Summary})
	}
	v.Inbox, err = d.requests(0, homeRows)
	return page{Template: "digest", Title: "Digest", Section: "/digest", Content: v}, err
}
