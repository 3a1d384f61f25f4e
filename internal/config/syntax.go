package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// The limits on a file's shape. They are checked before the step whose cost they bound.
const (
	maxMarks   = 1_000_000
	maxDepth   = 32
	maxEntries = MaxTasks
)

// parse reads YAML, of which JSON is a part. It returns the documents that are not empty; a list
// at the top of one may come back as several shorter lists.
func parse(data []byte) ([]*node, error) {
	text, err := toText(data)
	if err != nil {
		return nil, err
	}
	if countMarks(text) > maxMarks {
		return nil, fmt.Errorf("the file has more than %d lines and separators: split it", maxMarks)
	}
	tokens := lexer.Tokenize(text)
	if err := cmp.Or(checkShape(tokens), checkTabs(tokens)); err != nil {
		return nil, err
	}
	var roots []*node
	tree := builder{anchors: map[string]*node{}}
	for _, piece := range split(tokens) {
		file, err := parser.Parse(piece, 0, parser.AllowDuplicateMapKey())
		if err != nil {
			return nil, syntaxError(err, piece[0], text)
		}
		for _, document := range file.Docs {
			root, err := tree.build(document.Body)
			if err != nil {
				return nil, err
			}
			if root.kind != null {
				roots = append(roots, root)
			}
		}
	}
	return roots, nil
}

// countMarks estimates the number of tokens, each of which costs far more than its bytes.
func countMarks(text string) (count int) {
	for _, mark := range []string{"\n", ",", ":", "[", "]", "{", "}", "- ", "? "} {
		count += strings.Count(text, mark)
	}
	return count
}

// split cuts at each document, and at each entry of a top-level list. Given the whole, the parser
// takes quadratic time over empty values, and drops all that follows an empty document.
func split(tokens token.Tokens) []token.Tokens {
	var pieces []token.Tokens
	var piece token.Tokens
	cut := func() {
		if len(piece) > 0 {
			pieces = append(pieces, piece)
		}
		piece = nil
	}
	directiveLine := 0
	for _, tk := range tokens {
		switch {
		case tk.Type == token.DirectiveType:
			directiveLine = tk.Position.Line
		case tk.Type == token.CommentType || tk.Position.Line == directiveLine:
		case tk.Type == token.DocumentHeaderType || tk.Type == token.DocumentEndType:
			cut()
		case len(piece) > 0 && startsEntry(piece[0], tk.Position.Column) && tk.Type == token.SequenceEntryType:
			cut()
			fallthrough
		default:
			piece = append(piece, tk)
		}
	}
	cut()
	return pieces
}

func startsEntry(tk *token.Token, column int) bool {
	return tk.Type == token.SequenceEntryType && tk.Position.Column == column
}
