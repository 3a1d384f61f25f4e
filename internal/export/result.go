package export

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"
	"text/template"
	"time"

	"github.com/dustin/go-humanize/english"

	"dogged/internal/task"
)

// The reports in a task's artifacts.
const (
	ResultFile       = "result.md"
	CriticReportFile = "critic-report.md"
)

//go:embed result.md.tmpl
var resultSource string

var resultTemplate = markdownTemplate(ResultFile, resultSource)

func markdownTemplate(name, source string) *template.Template {
	return template.Must(template.New(name).Funcs(template.FuncMap{
		"text":   task.Markdown,
		"line":   task.MarkdownLine,
		"fenced": func(text string) string { return task.Fenced(task.Visible(text)) },
		"time":   func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"clip":   func(text string) string { return task.Clip(text, 400) },
		"spent":  spent,
	}).Parse(source))
}

// spent does not call runs free, since most agents report no cost.
func spent(runs int, usd float64) string {
	cost := "no cost reported"
	if usd > 0 {
		cost = fmt.Sprintf("$%.2f", usd)
	}
	return english.Plural(runs, "run", "") + ", " + cost
}

// plainFuncs turn a Markdown template into one for a terminal.
var plainFuncs = template.FuncMap{
	"line": func(text string) string { return task.Visible(strings.Join(strings.Fields(text), " ")) },
	"time": func(t time.Time) string { return t.Local().Format("2006-01-02 15:04 MST") },
}

func writeResult(path string, detail Detail) error {
	var page bytes.Buffer
	if err := resultTemplate.Execute(&page, detail); err != nil {
		return err
	}
	return WriteFile(path, page.Bytes())
}
