package dashboard

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/starter"
)

// mostNamed is how many uncommitted files the form names.
const mostNamed = 10

type addView struct {
	// Values are those of a form that was refused, so that nothing typed is lost.
	Values url.Values
	Err    error
	Agents []string
	// Uncommitted are the first of the edits that a task would not see, of Left in all.
	Uncommitted []string
	Left        int
}

// choice is a select whose first option leaves the field to its default.
type choice struct {
	Name, Chosen string
	Options      []string
}

// Choice returns the select for one of the task's fields.
func (v addView) Choice(name string) choice {
	options := map[string][]string{
		"persistence":      names(policy.Standard.Options()),
		"priority":         names(policy.Normal.Options()),
		"review":           names(policy.ReviewAuto.Options()),
		"metric_direction": names(policy.Up.Options()),
		"executor_by":      v.Agents,
	}
	return choice{Name: name, Chosen: v.Values.Get(name), Options: options[name]}
}

func names[T ~string](options []T) []string {
	all := make([]string, len(options))
	for i, option := range options {
		all[i] = string(option)
	}
	return all
}

func (d *Dashboard) addForm(r *http.Request) (page, error) { return d.addPage(r, nil), nil }

func (d *Dashboard) addPage(r *http.Request, refusal error) page {
	paths, _ := d.starter.Repo.Uncommitted(r.Context()) // a repository that cannot be read fails the task, with the reason
	v := addView{
		Values: url.Values{}, Err: refusal, Agents: slices.Sorted(maps.Keys(d.starter.Config.Current().Agents)),
		Uncommitted: paths[:min(len(paths), mostNamed)], Left: len(paths),
	}
	for name := range r.PostForm {
		v.Values.Set(name, field(r, name))
	}
	return page{Template: "add", Title: "Add a task", Content: v}
}

func (d *Dashboard) add(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		d.fail(w, r, fmt.Errorf("read the form, whose goal may have %d KiB: %w", task.MaxGoalBytes>>10, err), http.StatusBadRequest)
		return
	}
	var ids []string
	spec, err := readSpec(r)
	if err == nil {
		ids, err = d.starter.Add(r.Context(), spec)
	}
	if err != nil {
		d.render(w, r, statusOf(err, http.StatusConflict), d.addPage(r, err))
		return
	}
	http.Redirect(w, r, "/tasks/"+url.PathEscape(ids[0]), http.StatusSeeOther)
}

// readSpec reads the form. A field left empty is not set, so that the config's default applies.
func readSpec(r *http.Request) (task.Spec, error) {
	spec := task.Spec{
		ID: field(r, "id"), Goal: field(r, "goal"), Checks: lines(r, "checks"), Metric: field(r, "metric"),
		Protect: lines(r, "protect"), Allow: lines(r, "allow"), After: lines(r, "after"),
		Base: field(r, "base"), Setup: field(r, "setup"), Routing: task.Routing{ExecutorBy: field(r, "executor_by")},
	}
	read := func(name string, into encoding.TextUnmarshaler) error {
		if text := field(r, name); text != "" {
			if err := into.UnmarshalText([]byte(text)); err != nil {
				return starter.InputError{Err: &task.FieldError{Field: name, Err: err}}
			}
		}
		return nil
	}
	err := errors.Join(
		read("persistence", &spec.Persistence), read("priority", &spec.Priority), read("review", &spec.Review),
		read("metric_direction", &spec.MetricDirection), read("timeout", &spec.Timeout), read("max_cost_usd", (*amount)(&spec.MaxCostUSD)))
	return spec, err
}

func lines(r *http.Request, name string) (list task.List) {
	for line := range strings.Lines(field(r, name)) {
		if line = strings.TrimSpace(line); line != "" {
			list = append(list, line)
		}
	}
	return list
}

type amount float64

func (a *amount) UnmarshalText(text []byte) error {
	number, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return fmt.Errorf("%q is not a number", text)
	}
	*a = amount(number)
	return nil
}
