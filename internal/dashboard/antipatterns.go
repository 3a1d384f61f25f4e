package dashboard

import (
	"fmt"
	"net/http"

	"dogged/internal/export"
	"dogged/internal/task"
)

type antiPatternsView struct {
	Entries []task.AntiPattern
	SkipAt  int
	Pager   pager
}

func (d *Dashboard) antiPatterns(r *http.Request) (page, error) {
	registry, err := export.ReadRegistry(d.starter.Ledger)
	v := antiPatternsView{SkipAt: d.starter.Config.Current().AntiPatterns.SkipAt}
	v.Entries, v.Pager = pageOf(r, registry.Entries)
	return page{Template: "antipatterns", Title: "Anti-patterns", Section: "/antipatterns", Content: v}, err
}

func (d *Dashboard) forget(r *http.Request) (string, error) {
	entry, err := d.starter.Ledger.ForgetAntiPattern(r.PathValue("fingerprint"))
	return fmt.Sprintf("Forgot %s (%s).", entry.Approach, entry.FailureKind), err
}
