package dashboard

import (
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"dogged/internal/intake"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/starter"
)

// page is one view, for the layout to frame.
type page struct {
	// Template names a file of templates/pages, which is given Content.
	Template string
	Content  any
	Title    string
	// Section is the path of the menu's entry to mark.
	Section string
	// Version is empty for a page that is not live.
	Version string
}

// builder reads what a page shows.
type builder func(*http.Request) (page, error)

// layout is what every page shows around its content.
type layout struct {
	page
	Workspace  string
	Waiting    int
	Paused     bool
	ConfigErr  error
	TemporalUI string
}

type menuEntry struct{ Path, Name string }

// Menu lists the sections.
func (layout) Menu() []menuEntry {
	return []menuEntry{
		{"/", "Home"}, {"/tasks", "Tasks"}, {"/portfolio", "Portfolio"}, {"/lanes", "Lanes"},
		{"/antipatterns", "Anti-patterns"}, {"/digest", "Digest"},
	}
}

func parseTemplates() (map[string]*template.Template, error) {
	shared, err := template.New("layout.html").Funcs(templateFuncs()).ParseFS(assets, "templates/*.html")
	if err != nil {
		return nil, err
	}
	files, _ := fs.Glob(assets, "templates/pages/*.html") // fails only for a bad pattern
	templates := map[string]*template.Template{}
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".html")
		if templates[name], err = template.Must(shared.Clone()).ParseFS(assets, file); err != nil {
			return nil, err
		}
	}
	return templates, nil
}

func (d *Dashboard) render(w http.ResponseWriter, r *http.Request, status int, p page) {
	var html strings.Builder
	framed, err := d.frame(r, p)
	if err == nil {
		err = d.templates[p.Template].Execute(&html, framed)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	// html/template escapes markup, but lets through terminal escapes and marks that reorder text.
	// Writing those out here, for the whole page, leaves no field to forget.
	_, _ = io.WriteString(w, task.Visible(html.String()))
}

func (d *Dashboard) frame(r *http.Request, p page) (layout, error) {
	paused, pausedErr := d.starter.Ledger.Paused()
	parked, parkedErr := d.count(ledger.Filter{Phase: policy.Parked})
	return layout{
		page: p, Workspace: filepath.Base(d.starter.Workspace.Root), Waiting: parked, Paused: paused,
		ConfigErr: d.starter.Config.Err(), TemporalUI: d.temporalUI(r),
	}, errors.Join(pausedErr, parkedErr)
}

func (d *Dashboard) count(f ledger.Filter) (int, error) {
	counts, err := d.starter.Ledger.Counts(f)
	return total(counts), err
}

func total(counts []ledger.StateCount) (n int) {
	for _, count := range counts {
		n += count.Count
	}
	return n
}

// temporalUI returns the URL of the Temporal UI's list of workflows. It keeps the host name that
// the browser used, which is the one that has the login cookie.
func (d *Dashboard) temporalUI(r *http.Request) string {
	host := net.JoinHostPort((&url.URL{Host: r.Host}).Hostname(), d.options.TemporalUIPort)
	return "http://" + host + "/namespaces/" + url.PathEscape(d.starter.Config.Current().Temporal.Namespace) + "/workflows"
}

func noSuchPage(*http.Request) (page, error) {
	return page{}, fmt.Errorf("the page was %w", ledger.ErrNotFound)
}

// problem is the content of the error page.
type problem struct{ Status, Message string }

// fail tells of an error, with the given status unless the error has one of its own.
func (d *Dashboard) fail(w http.ResponseWriter, r *http.Request, err error, otherwise int) {
	status := statusOf(err, otherwise)
	if inPlace(r) {
		http.Error(w, task.Visible(err.Error()), status)
		return
	}
	title := http.StatusText(status)
	d.render(w, r, status, page{Template: "problem", Title: title, Content: problem{title, err.Error()}})
}

func statusOf(err error, otherwise int) int {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, badInput := errors.AsType[starter.InputError](err)
	_, badTask := errors.AsType[*intake.Error](err)
	switch {
	case tooLarge:
		return http.StatusRequestEntityTooLarge
	case badInput, badTask:
		return http.StatusBadRequest
	case errors.Is(err, ledger.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return http.StatusNotFound
	default:
		return otherwise
	}
}
