package dashboard

import (
	"html/template"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"dogged/internal/evidence"
)

// maxReportBytes is how much of a report is rendered.
const maxReportBytes = 256 << 10

// artifactPolicy keeps a file from acting as a page, even if a browser were to take it for one.
const artifactPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"

// fileLink returns where the dashboard shows one of a task's files.
func fileLink(taskID, name string) string {
	if (evidence.File{Name: name}).IsReport() {
		return (&url.URL{Path: "/tasks/" + taskID + "/files/" + name}).EscapedPath()
	}
	return rawLink(taskID, name)
}

func rawLink(taskID, name string) string {
	return (&url.URL{Path: "/artifacts/" + taskID + "/" + name}).EscapedPath()
}

type filesView struct {
	Head        taskHead
	Screenshots []evidence.File
	Files       []evidence.File
	Pager       pager
}

func (d *Dashboard) files(r *http.Request) (page, error) {
	head, err := d.head(r, "files")
	if err != nil {
		return page{}, err
	}
	files, err := evidence.Files(d.starter.Workspace.Artifacts(head.Task.ID))
	v := filesView{Head: head}
	v.Files, v.Pager = pageOf(r, files)
	for _, file := range v.Files {
		if file.IsScreenshot() {
			v.Screenshots = append(v.Screenshots, file)
		}
	}
	return head.page("files", v), err
}

type reportView struct {
	Head taskHead
	Name string
	HTML template.HTML
	Cut  bool
}

// report renders one of a task's files as Markdown.
func (d *Dashboard) report(r *http.Request) (page, error) {
	head, err := d.head(r, "files")
	if err != nil {
		return page{}, err
	}
	file, err := d.open(r)
	if err != nil {
		return page{}, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxReportBytes))
	if err != nil {
		return page{}, err
	}
	v := reportView{Head: head, Name: r.PathValue("name"), Cut: len(source) == maxReportBytes}
	v.HTML, err = markdown(string(source))
	return head.page("report", v), err
}

// artifact serves one of a task's files as it is: a screenshot as an image, all else as plain text.
func (d *Dashboard) artifact(w http.ResponseWriter, r *http.Request) {
	file, err := d.open(r)
	if err != nil {
		d.fail(w, r, err, http.StatusInternalServerError)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Security-Policy", artifactPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if (evidence.File{Name: r.PathValue("name")}).IsScreenshot() {
		w.Header().Set("Content-Type", "image/png")
	}
	http.ServeContent(w, r, "", time.Time{}, file)
}

// open takes the task's id from the ledger, so that a request cannot name any other folder.
func (d *Dashboard) open(r *http.Request) (*os.File, error) {
	t, err := d.starter.Ledger.Task(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return evidence.Open(d.starter.Workspace.Artifacts(t.ID), r.PathValue("name"))
}
