// Package dashboard serves Dogged's web pages. They are rendered on the server and work without
// scripts; static/live.js keeps an open page current and sends its forms in place.
package dashboard

import (
	"context"
	"embed"
	"html/template"
	"net/http"

	"dogged/internal/metrics"
	"dogged/starter"
)

//go:embed templates static
var assets embed.FS

// pagePolicy lets a page load only the dashboard's own files, and run only its own script.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Options say how the dashboard fits among the other parts of `dogged up`.
type Options struct {
	// TemporalUIPort is where the Temporal UI listens, on the dashboard's own host.
	TemporalUIPort string
	// By is the name under which answers and overrides are logged.
	By string
}

// Dashboard is an http.Handler that acts for whoever reaches it, so it belongs behind login.Guard.
type Dashboard struct {
	starter   *starter.Starter
	options   Options
	changes   *changes
	templates map[string]*template.Template
	mux       *http.ServeMux
}

// New returns the dashboard of a workspace. The caller closes it.
func New(ctx context.Context, s *starter.Starter, o Options) (*Dashboard, error) {
	templates, err := parseTemplates()
	if err != nil {
		return nil, err
	}
	changes, err := watch(ctx, s.Ledger)
	if err != nil {
		return nil, err
	}
	d := &Dashboard{starter: s, options: o, changes: changes, templates: templates, mux: http.NewServeMux()}
	d.route()
	return d, nil
}

func (d *Dashboard) route() {
	d.mux.Handle("GET /{$}", d.live(d.home))
	d.mux.Handle("GET /tasks", d.live(d.tasks))
	d.mux.Handle("GET /tasks/{id}", d.live(d.task))
	d.mux.Handle("GET /tasks/{id}/diff", d.live(d.diff))
	d.mux.Handle("GET /tasks/{id}/logs", d.live(d.logs))
	d.mux.Handle("GET /tasks/{id}/files", d.live(d.files))
	d.mux.Handle("GET /tasks/{id}/files/{name...}", d.still(d.report))
	d.mux.Handle("GET /inbox", d.live(d.inbox))
	d.mux.Handle("GET /portfolio", d.live(d.portfolio))
	d.mux.Handle("GET /lanes", d.live(d.lanes))
	d.mux.Handle("GET /digest", d.live(d.digest))
	d.mux.Handle("GET /antipatterns", d.live(d.antiPatterns))
	d.mux.Handle("GET /add", d.still(d.addForm))
	d.mux.Handle("GET /", d.still(noSuchPage))

	d.mux.HandleFunc("POST /add", d.add)
	d.mux.Handle("POST /approvals/{id}", d.action(d.answer))
	d.mux.Handle("POST /tasks/{id}/retry", d.action(d.retry))
	d.mux.Handle("POST /tasks/{id}/cancel", d.action(d.cancel))
	d.mux.Handle("POST /tasks/{id}/persistence", d.action(d.override))
	d.mux.Handle("POST /antipatterns/{fingerprint}/forget", d.action(d.forget))
	d.mux.Handle("POST /portfolio/{candidate}/pin", d.action(d.pin))
	d.mux.Handle("POST /portfolio/{candidate}/drop", d.action(d.drop))
	d.mux.Handle("POST /pause", d.action(d.pause))
	d.mux.Handle("POST /resume", d.action(d.resume))

	d.mux.HandleFunc("GET /artifacts/{id}/{name...}", d.artifact)
	d.mux.HandleFunc("GET /static/{name}", d.static)
	d.mux.Handle("GET /metrics", metrics.Handler(d.starter.Ledger, d.starter.Config))
}

// ServeHTTP implements http.Handler.
func (d *Dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", pagePolicy)
	w.Header().Set("Cache-Control", "private, no-cache")
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	d.mux.ServeHTTP(w, r)
}

// Close lets go of the ledger.
func (d *Dashboard) Close() { d.changes.close() }

func (d *Dashboard) static(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", `"`+d.changes.boot+`"`) // embedded files have no time of change
	http.ServeFileFS(w, r, assets, r.URL.Path)
}
