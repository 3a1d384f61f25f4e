package fetch

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var (
	notContent = []atom.Atom{atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Iframe, atom.Svg, atom.Nav, atom.Footer}
	inline     = []atom.Atom{atom.A, atom.B, atom.Code, atom.Em, atom.I, atom.Mark, atom.Span, atom.Strong, atom.Sub, atom.Sup, atom.U}
)

// pageItems returns the page itself, then each different link in its content.
func pageItems(base *url.URL, markup string) ([]Item, error) {
	document, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return nil, err
	}
	items := []Item{wholeItem(base, title(document), textOf(document))}
	seen := map[string]bool{"": true, items[0].Link: true}
	walkContent(document, func(node *html.Node) {
		if node.DataAtom != atom.A {
			return
		}
		link, _, _ := strings.Cut(href(node), "#")
		if item := newItem(base, textOf(node), link, ""); item.Title != "" && !seen[item.Link] {
			seen[item.Link] = true
			items = append(items, item)
		}
	}, func(*html.Node) {})
	return items, nil
}

// stripMarkup returns the text of a piece of HTML, or "" if it is nested too deeply to parse.
func stripMarkup(markup string) string {
	document, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return ""
	}
	return textOf(document)
}

func textOf(root *html.Node) string {
	var text strings.Builder
	write := func(node *html.Node) {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	separate := func(node *html.Node) {
		if node.Type == html.ElementNode && !slices.Contains(inline, node.DataAtom) {
			text.WriteByte(' ')
		}
	}
	walkContent(root, func(node *html.Node) { separate(node); write(node) }, separate)
	return strings.TrimSpace(text.String())
}

// walkContent visits the nodes that a reader came for, before and after their children.
func walkContent(node *html.Node, enter, leave func(*html.Node)) {
	if slices.Contains(notContent, node.DataAtom) {
		return
	}
	enter(node)
	for child := range node.ChildNodes() {
		walkContent(child, enter, leave)
	}
	leave(node)
}

func title(document *html.Node) string {
	for node := range document.Descendants() {
		if node.DataAtom == atom.Title {
			return textOf(node)
		}
	}
	return ""
}

func href(anchor *html.Node) string {
	for _, attribute := range anchor.Attr {
		if attribute.Key == "href" {
			return attribute.Val
		}
	}
	return ""
}
