package config

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml/token"
)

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

var innerTab = regexp.MustCompile(`\S *\t[ \t]*\S`)

// checkTabs refuses a tab inside plain or double-quoted text, where the lexer would drop it or
// lose its place.
func checkTabs(tokens token.Tokens) error {
	inBlock := false
	for _, tk := range tokens {
		if tk.Type == token.CommentType {
			continue
		}
		misread := tk.Type == token.DoubleQuoteType || (tk.Type == token.StringType && !inBlock)
		if misread && strings.Contains(tk.Origin, "\t") && innerTab.MatchString(tk.Origin) {
			return errorAt(tk.Position.Line, `this text holds a tab: write it as \t in double quotes, or use single quotes or a "|" block`)
		}
		inBlock = tk.Type == token.LiteralType || tk.Type == token.FoldedType
	}
	return nil
}
