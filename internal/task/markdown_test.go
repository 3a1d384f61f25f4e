package task

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

var markedUp = []string{
	"*a* **b** `c` ~~d~~ _e_", "__init__.py", "___a___", "snake_case", "[a](b) ![c](d)", "[ref]: /url", "<script>alert(1)</script>",
	"&amp; &#35;", `a\*b\`, "# title", "issue #", "a\n===", "a\n---", "- a\n+ b", "5. a\n7) b", "> quote", "```\ncode\n```", "~~~",
	"    a*b", "a\n\n\tb_", "a | b\n--|--\nc | d", "a\n:-:", "\x1b[31mred\r",
}

func rendered(t *testing.T, markdown string) string {
	var page bytes.Buffer
	require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Convert([]byte(markdown), &page))
	return page.String()
}

// shown returns the words of a page, and fails if it has any tags but those given.
func shown(t *testing.T, page, tags string) []string {
	text := regexp.MustCompile("</?("+tags+")( /)?>").ReplaceAllString(page, " ")
	require.NotContains(t, text, "<")
	return strings.Fields(html.UnescapeString(text))
}

func FuzzMarkdownShowsTextAsWritten(f *testing.F) {
	for _, text := range markedUp {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.Equal(t, strings.Fields(Visible(text)), shown(t, rendered(t, Markdown(text)), "p|br"))

		words := strings.Fields(Visible(strings.Join(strings.Fields(text), " ")))
		line := MarkdownLine(text)
		assert.Equal(t, words, shown(t, rendered(t, "# "+line), "h1"))
		assert.Equal(t, words, shown(t, rendered(t, "| "+line+" |\n|---|"), "table|thead|tr|th"))
	})
}

func TestMarkdownLeavesPlainProseAlone(t *testing.T) {
	const prose = "Fix parse_date (see #12): it fails on 2.5% of dates - twice.\n  Keep it small."
	assert.Equal(t, prose, Markdown(prose))
}

func TestNothingClosesAFence(t *testing.T) {
	for _, text := range append(markedUp[:len(markedUp)-1:len(markedUp)-1], "````\n# out") {
		assert.Equal(t, strings.Fields(text), shown(t, rendered(t, Fenced(text)), "pre|code"))
		assert.Equal(t, 1, strings.Count(rendered(t, Fenced(text)), "<pre>"))
	}
}
