// Package prompt writes what agents are told. Each prompt is fresh and bounded in size: the
// templates hold the wording, and a Brief the facts.
package prompt

import (
	"embed"
	"fmt"
	"strings"
	"text/template"

	"dogged/internal/task"
)

// Step is what an agent is asked to do. It reaches the agent as DOGGED_STEP, and names the template.
type Step string

// The steps of a task.
const (
	Attempt     Step = "attempt"
	Repair      Step = "repair"
	Replan      Step = "replan"
	Blocker     Step = "blocker"
	Review      Step = "review"
	Diminishing Step = "diminishing"
	Report      Step = "report"
)

//go:embed templates/*.md
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"fenced": task.Fenced,
	"card":   card,
	"join":   strings.Join,
	"line":   func(text string) string { return strings.Join(strings.Fields(text), " ") },
}).ParseFS(files, "templates/*.md"))

// Render writes the prompt for a step of a task.
func Render(step Step, brief Brief) (string, error) { return render(string(step), brief) }

// Again writes the prompt that asks once more, after an unusable reply to first.
func Again(first string, problem error) (string, error) {
	return render("again", struct {
		First   string
		Problem error
	}{first, problem})
}

func render[T any](name string, data T) (string, error) {
	var prompt strings.Builder
	if err := templates.ExecuteTemplate(&prompt, name+".md", data); err != nil {
		return "", fmt.Errorf("write the %s prompt: %w", name, err)
	}
	return prompt.String(), nil
}
