package dashboard

import (
	"html/template"
	"net/url"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdown renders what an agent or Dogged wrote. The parser knows no HTML, so tags show as text.
func markdown(source string) (template.HTML, error) {
	syntax := parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 1),
			util.Prioritized(parser.NewThematicBreakParser(), 2),
			util.Prioritized(parser.NewListParser(), 3),
			util.Prioritized(parser.NewListItemParser(), 4),
			util.Prioritized(parser.NewCodeBlockParser(), 5),
			util.Prioritized(parser.NewATXHeadingParser(), 6),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
			util.Prioritized(parser.NewBlockquoteParser(), 8),
			util.Prioritized(parser.NewParagraphParser(), 9)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewEmphasisParser(), 3)),
		parser.WithASTTransformers(util.Prioritized(webLinksOnly{}, 1)))
	var html strings.Builder
	err := goldmark.New(goldmark.WithParser(syntax), goldmark.WithExtensions(extension.Table)).Convert([]byte(source), &html)
	return template.HTML(html.String()), err
}

// webLinksOnly turns images, and links that are not http(s), into their text.
type webLinksOnly struct{}

func (webLinksOnly) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	var refused []ast.Node
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // this walker never fails
		link, isLink := node.(*ast.Link)
		if entering && (node.Kind() == ast.KindImage || isLink && !isWebLink(string(link.Destination))) {
			refused = append(refused, node)
		}
		return ast.WalkContinue, nil
	})
	for _, node := range refused {
		parent := node.Parent()
		for node.HasChildren() {
			parent.InsertBefore(parent, node, node.FirstChild())
		}
		parent.RemoveChild(parent, node)
	}
}

func isWebLink(link string) bool {
	u, err := url.Parse(link)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}
