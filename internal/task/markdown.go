package task

import (
	"regexp"
	"strings"
)

// What Markdown could read as anything but text.
var (
	// An underscore within a word is no mark, and a final # would close a heading.
	inlineMarks = regexp.MustCompile("[\\\\`*\\[\\]<>|~&]|\\b_+|_+\\b|#$")
	blockMark   = regexp.MustCompile(`(?m)^([ \t]*)([-+#=:])`)
	listNumber  = regexp.MustCompile(`(?m)^([ \t]*\d+)([.)](?:[ \t]|$))`)
	codeIndent  = regexp.MustCompile(`(?m)(\A|^[ \t]*\n)( {4}| {0,3}\t)`)
)

// Markdown escapes text so that it shows as written in a Markdown page.
func Markdown(text string) string {
	text = inlineMarks.ReplaceAllStringFunc(Visible(text), func(marks string) string {
		return strings.Repeat(`\`+marks[:1], len(marks))
	})
	text = blockMark.ReplaceAllString(text, `$1\$2`)
	text = listNumber.ReplaceAllString(text, `$1\$2`)
	return codeIndent.ReplaceAllString(text, "$1&#32;$2") // a space cannot be escaped
}

// MarkdownLine is Markdown for a place that holds one line, such as a heading or a table's cell.
func MarkdownLine(text string) string { return Markdown(strings.Join(strings.Fields(text), " ")) }

var backticks = regexp.MustCompile("`+")

// Fenced returns text as a Markdown code block that nothing in the text can close.
func Fenced(text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
