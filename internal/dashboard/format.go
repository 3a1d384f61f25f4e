package dashboard

import (
	"fmt"
	"html/template"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/task"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"ago":          ago,
		"clock":        func(t time.Time) string { return t.Local().Format("Jan 2, 15:04") },
		"exact":        func(t time.Time) string { return t.Local().Format(time.RFC3339) },
		"money":        func(usd float64) string { return fmt.Sprintf("$%.2f", usd) },
		"number":       func(n int) string { return humanize.Comma(int64(n)) },
		"tokens":       func(in, out int64) string { return humanize.Comma(in + out) },
		"size":         func(n int64) string { return humanize.IBytes(uint64(n)) },
		"score":        score,
		"plural":       plural,
		"took":         func(from, to time.Time) time.Duration { return to.Sub(from).Round(time.Second) },
		"short":        task.ShortCommit,
		"clip":         task.Clip,
		"visible":      task.Visible,
		"spans":        spans,
		"explain":      export.Explain,
		"stateTone":    stateTone,
		"tone":         verdictTone,
		"segment":      url.PathEscape,
		"folder":       path.Base,
		"fileLink":     fileLink,
		"rawLink":      rawLink,
		"artifactLink": artifactLink,
		"isWebLink":    isWebLink,
		"profiles":     policy.Standard.Options,
	}
}

func ago(t time.Time) string {
	if time.Since(t).Abs() < time.Minute { // a page is rendered only once a minute while nothing changes
		return "just now"
	}
	return humanize.Time(t)
}

func score(x float64) string { return strconv.FormatFloat(x, 'g', 7, 64) }

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// span is a stretch of a sentence.
type span struct {
	Text string
	Code bool
}

// spans splits one of Dogged's messages at the backticks that it puts around commands.
func spans(message string) []span {
	parts := strings.Split(message, "`")
	if len(parts)%2 == 0 {
		return []span{{Text: message}}
	}
	all := make([]span, len(parts))
	for i, part := range parts {
		all[i] = span{Text: part, Code: i%2 == 1}
	}
	return all
}

// tone is the class that colours a label.
type tone string

const (
	good  tone = "good"
	busy  tone = "busy"
	warn  tone = "warn"
	bad   tone = "bad"
	quiet tone = "quiet"
)

func stateTone(state policy.State) tone {
	switch {
	case state == policy.Complete:
		return good
	case state == policy.Queued, state == policy.Cancelled, state == policy.RejectedByUser:
		return quiet
	case state.Phase() == policy.Working:
		return busy
	case state.Phase() == policy.Parked:
		return warn
	default:
		return bad
	}
}

func verdictTone(verdict policy.Verdict) tone {
	switch verdict {
	case policy.VerdictComplete:
		return good
	case policy.VerdictProgress:
		return busy
	case policy.VerdictFailed:
		return bad
	default:
		return quiet
	}
}
