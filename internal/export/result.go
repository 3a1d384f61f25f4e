package export

import (
	"bytes"
	_ "embed"
	"text/template"
	"time"

	"dogged/internal/task"
)

// The reports in a task's artifacts.
const (
	ResultFile       = "result.md"
	CriticReportFile = "critic-report.md"
)

//go:embed result.md.tmpl
var resultSource string

var resultTemplate = template.Must(template.New(ResultFile).Funcs(template.FuncMap{
	"text":   task.Markdown,
	"line":   task.MarkdownLine,
	"fenced": func(text string) string { return task.Fenced(task.Visible(text)) },
	"time":   func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
}).Parse(resultSource))

func writeResult(path string, detail Detail) error {
	var page bytes.Buffer
	if err := resultTemplate.Execute(&page, detail); err != nil {
		return err
	}
	return WriteFile(path, page.Bytes())
}
