package dashboard

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/starter"
)

// maxFormBytes fits the largest task, with each byte of it percent-encoded.
const maxFormBytes = 4 * task.MaxSpecBytes

// action serves a form that changes something. act says what it did.
func (d *Dashboard) action(act func(*http.Request) (string, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil {
			d.fail(w, r, err, http.StatusBadRequest)
			return
		}
		switch done, err := act(r); {
		case err != nil:
			d.fail(w, r, err, http.StatusConflict)
		case inPlace(r):
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, task.Visible(done))
		default:
			http.Redirect(w, r, referrer(r), http.StatusSeeOther)
		}
	})
}

// inPlace reports whether the page's script sent a form, and so wants a sentence and not a page.
func inPlace(r *http.Request) bool { return r.Header.Get("Accept") == "text/plain" }

// referrer returns the dashboard's page that a form was on.
func referrer(r *http.Request) string {
	if from, err := url.Parse(r.Referer()); err == nil && from.Host == r.Host {
		return from.String()
	}
	return "/"
}

// field returns a form's field with the line ends that were typed: browsers send each as CRLF.
func field(r *http.Request, name string) string {
	return strings.TrimSpace(strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n"))
}

func (d *Dashboard) answer(r *http.Request) (string, error) {
	answer := task.Answer{ID: r.PathValue("id"), By: d.options.By, Note: field(r, "note")}
	if err := answer.Decision.UnmarshalText([]byte(field(r, "decision"))); err != nil {
		return "", starter.InputError{Err: err}
	}
	pending, err := d.starter.CheckAnswer(answer)
	if err != nil {
		return "", err
	}
	// A task's id would answer whatever the task asks by now, which may not be what the page showed.
	if pending.ID != answer.ID {
		return "", starter.InputError{Err: fmt.Errorf("%s is a task: answer by the id of its approval", answer.ID)}
	}
	_, err = d.starter.Answer(r.Context(), answer)
	return fmt.Sprintf("Answered %s with %s.", answer.ID, answer.Decision), err
}

func (d *Dashboard) retry(r *http.Request) (string, error) {
	id := r.PathValue("id")
	return "Reopened " + id + ".", d.starter.Retry(r.Context(), id, starter.Retry{By: d.options.By, Note: field(r, "note")})
}

func (d *Dashboard) cancel(r *http.Request) (string, error) {
	t, err := d.starter.Cancel(r.Context(), r.PathValue("id"))
	return fmt.Sprintf("%s is %s.", t.ID, t.State), err
}

func (d *Dashboard) override(r *http.Request) (string, error) {
	id := r.PathValue("id")
	profile, err := policy.Choose("profile", field(r, "profile"), policy.Standard.Options()...)
	if err != nil {
		return "", starter.InputError{Err: err}
	}
	return fmt.Sprintf("%s is now %s.", id, profile), d.starter.Override(r.Context(), id, task.Override{Profile: profile, By: d.options.By})
}

func (d *Dashboard) pause(*http.Request) (string, error) {
	return "Agent work is paused. Runs that have begun go on to their end.", d.starter.SetPaused(true)
}

func (d *Dashboard) resume(*http.Request) (string, error) {
	return "Agent work goes on.", d.starter.SetPaused(false)
}
