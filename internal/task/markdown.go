package task

import (
	"regexp"
	"strings"
)

// markup matches what Markdown could read as anything but text: inline marks anywhere, and block
// marks at the start of a line. An underscore within a word is no mark.
var markup = regexp.MustCompile("(?m)[\\\\`*\\[\\]<>|~&]|\\b_|_\\b|^[ \t]*[-+#=]")

// Markdown escapes text so that it shows as written in a Markdown page.
func Markdown(text string) string {
	return markup.ReplaceAllStringFunc(Visible(text), func(mark string) string {
		return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
	})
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
