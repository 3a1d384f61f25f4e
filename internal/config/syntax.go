package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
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
	if err := checkShape(tokens); err != nil {
		return nil, err
	}
	var roots []*node
	tree := builder{anchors: map[string]*node{}}
	for _, piece := range split(tokens) {
		file, err := parser.Parse(piece, 0, parser.AllowDuplicateMapKey())
		if err != nil {
			return nil, syntaxError(err, piece[0])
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
		if len(piece) > 0 && piece[0].Type != token.DirectiveType {
			pieces = append(pieces, piece)
		}
		piece = nil
	}
	for _, tk := range tokens {
		switch {
		case tk.Type == token.CommentType:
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

// level is a list or map that is still open. Its column is 0 if it is written in brackets.
type level struct{ column, entries int }

// checkShape refuses nesting and lengths over which the parser would take quadratic time.
func checkShape(tokens token.Tokens) error {
	open := []level{{column: -1}}
	for _, tk := range tokens {
		open = advance(open, tk)
		if len(open) > maxDepth+1 {
			return errorAt(tk.Position.Line, "lists and maps are nested more than %d deep", maxDepth)
		}
		if open[len(open)-1].entries > maxEntries {
			return errorAt(tk.Position.Line, "the limit is %d tasks in a file, or entries in a list or map", maxEntries)
		}
	}
	return nil
}

// advance returns the levels that are open after a token. The first level is the file itself.
func advance(open []level, tk *token.Token) []level {
	top := &open[len(open)-1]
	inBrackets := top.column == 0
	switch {
	case tk.Type == token.SequenceStartType || tk.Type == token.MappingStartType:
		return append(open, level{entries: 1})
	case inBrackets && (tk.Type == token.SequenceEndType || tk.Type == token.MappingEndType):
		return open[:len(open)-1]
	case inBrackets && tk.Type == token.CollectEntryType:
		top.entries++
	case tk.Type == token.DocumentHeaderType:
		return open[:1]
	case !inBrackets && (tk.Type == token.SequenceEntryType || tk.Type == token.MappingKeyType || tk.NextType() == token.MappingValueType):
		column := max(tk.Position.Column, 1)
		for open[len(open)-1].column > column {
			open = open[:len(open)-1]
		}
		if open[len(open)-1].column != column {
			open = append(open, level{column: column})
		}
		open[len(open)-1].entries++
	}
	return open
}

func syntaxError(err error, near *token.Token) error {
	message := err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		message = syntax.GetMessage()
		if tk := syntax.GetToken(); tk != nil {
			near = tk
		}
	}
	switch {
	case strings.Contains(message, "mapping value is not allowed"):
		message += `; check the indentation, and quote text that holds ": "`
	case strings.Contains(message, "\t") || strings.Contains(message, "tab character"):
		message = "a tab cannot indent YAML; use spaces"
	case strings.Contains(message, "is not allowed in this context"), strings.Contains(message, "non-map value"):
		message += "; check the indentation, and quote text that starts with punctuation"
	}
	return errorAt(near.Position.Line, "bad syntax: %s", message)
}
