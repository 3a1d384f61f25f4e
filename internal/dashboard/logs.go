package dashboard

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"dogged/internal/evidence"
)

// excerptBytes is how much of a log one page shows.
const excerptBytes = 64 << 10

type logsView struct {
	Head taskHead
	// Logs has the latest first.
	Logs []evidence.Log
	// Shown is nil if there is no such log yet.
	Shown *evidence.Excerpt
	// Following says that no log was asked for, so that the page moves on to each new one.
	Following bool
}

// logs shows the log that the query names, or the first in the folder that it names, or the latest.
func (d *Dashboard) logs(r *http.Request) (page, error) {
	head, err := d.head(r, "logs")
	if err != nil {
		return page{}, err
	}
	logs, err := evidence.List(d.starter.Workspace.Artifacts(head.Task.ID))
	if err != nil {
		return page{}, err
	}
	name := r.URL.Query().Get("name")
	chosen := len(logs) - 1
	if name != "" {
		chosen = slices.IndexFunc(logs, func(log evidence.Log) bool { return log.Name == name || strings.HasPrefix(log.Name, name+"/") })
	}
	v := logsView{Head: head, Logs: logs, Following: name == ""}
	if chosen >= 0 {
		shown, err := excerpt(logs[chosen], r.URL.Query())
		if err != nil {
			return page{}, err
		}
		v.Shown = &shown
	}
	slices.Reverse(v.Logs)
	return head.page("logs", v), nil
}

// excerpt reads on from the query's "from", or back from its "to", or back from the log's end.
func excerpt(log evidence.Log, query url.Values) (evidence.Excerpt, error) {
	if from, err := strconv.ParseInt(query.Get("from"), 10, 64); err == nil {
		return log.After(from, excerptBytes)
	}
	if to, err := strconv.ParseInt(query.Get("to"), 10, 64); err == nil {
		return log.Before(to, excerptBytes)
	}
	return log.Before(log.Size, excerptBytes)
}
