package config

import (
	"errors"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/token"
)

// comment matches another language's comment.
var comment = regexp.MustCompile(`^\s*(//|/\*)`)

const commentAdvice = `a comment must start with "#"`

// lookalikes are the usual causes of a syntax error that the parser names badly, or some lines late.
var lookalikes = []struct {
	text  *regexp.Regexp
	cause string
}{
	{comment, commentAdvice},
	{regexp.MustCompile("^```"), "remove the Markdown fence (```)"},
	{regexp.MustCompile(`(^ *-?|:)[\x{a0}\x{3000}]`), "there is a no-break or full-width space where a plain one must be"},
	{regexp.MustCompile(`^[ -]*\w+：`), `there is a full-width colon where ": " must be`},
}

// syntaxError gives the parser's error its line and, where it can be told, the way to mend it.
func syntaxError(err error, near *token.Token, text string) error {
	message := err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		message = syntax.GetMessage()
		if tk := syntax.GetToken(); tk != nil {
			near = tk
		}
	}
	const reach = 5 // lines
	line := near.Position.Line
	for i, source := range strings.SplitN(text, "\n", line+1) {
		for _, lookalike := range lookalikes {
			if i < line && line-i <= reach && lookalike.text.MatchString(source) {
				return errorAt(i+1, "bad syntax: %s", lookalike.cause)
			}
		}
	}
	return errorAt(line, "bad syntax: %s", withAdvice(message))
}

func withAdvice(message string) string {
	switch {
	case strings.Contains(message, "mapping value is not allowed"):
		return message + `; check the indentation, and quote text that holds ": "`
	case strings.Contains(message, "\t") || strings.Contains(message, "tab character"):
		return "a tab cannot indent YAML; use spaces"
	case strings.Contains(message, "unknown escape"):
		return message + "; double the backslash, or use single quotes"
	case strings.Contains(message, "is not allowed in this context"), strings.Contains(message, "non-map value"):
		return message + "; check the indentation, and quote text that starts with punctuation"
	default:
		return message
	}
}
