package config

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"dogged/internal/task"
)

// maxAliasBytes limits what a file's aliases stand for, all told.
const maxAliasBytes = 2 * MaxFileBytes

type nodeKind int

const (
	null nodeKind = iota
	scalar
	list
	mapping
)

// node is a YAML value with its aliases resolved. A scalar is the text as written: the field that
// receives it decides whether 007 is a number.
type node struct {
	kind    nodeKind
	line    int
	text    string
	items   []*node
	entries []entry
	// size is roughly the bytes that the value would take with its aliases written out.
	size int
}

type entry struct {
	key   string
	line  int
	value *node
	// merged says that the entry came through "<<", and so yields to any before it.
	merged bool
}

var keySeparators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold makes max_cost_usd, Max-Cost-USD and maxCostUsd one name.
func fold(key string) string { return keySeparators.Replace(strings.ToLower(key)) }

// find returns the first entry whose key spells the name, preferring an exact match.
func (n *node) find(name string) (found entry, ok bool) {
	for _, e := range n.entries {
		if e.key == name {
			return e, true
		}
		if !ok && fold(e.key) == fold(name) {
			found, ok = e, true
		}
	}
	return found, ok
}

// lineOf returns the line of the field at a dotted path, or of the nearest field that holds it.
func (n *node) lineOf(path string) int {
	line := n.line
	for name := range strings.SplitSeq(path, ".") {
		e, ok := n.find(name)
		if !ok {
			break
		}
		line, n = e.line, e.value
	}
	return line
}

// locate gives an error the line of the field that it names, or else the node's own.
func (n *node) locate(err error) error {
	if field, ok := errors.AsType[*task.FieldError](err); ok {
		return &Error{Line: n.lineOf(field.Field), Err: err}
	}
	return &Error{Line: n.line, Err: err}
}

// builder turns the parser's syntax tree into nodes.
type builder struct {
	anchors    map[string]*node
	aliasBytes int
}

func (b *builder) build(source ast.Node) (*node, error) {
	if source == nil {
		return &node{}, nil
	}
	const overhead = 16
	n := &node{line: source.GetToken().Position.Line, size: overhead}
	switch source := source.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		value, err := b.build(source.Value)
		b.anchors[source.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		return b.alias(source.Value.GetToken().Value, n.line)
	case *ast.TagNode:
		// Read as a tag, "! grep TODO" would lose its "!" and check the opposite.
		if source.Start.Value != "!!str" {
			return nil, errorAt(n.line, `text that starts with "!" must be quoted`)
		}
		return b.build(source.Value)
	case *ast.MappingKeyNode:
		return b.build(source.Value)
	case *ast.MappingNode:
		return n, b.fillMapping(n, source.Values)
	case *ast.SequenceNode:
		return n, b.fillList(n, source.Values)
	case *ast.LiteralNode:
		n.kind, n.text = scalar, source.Value.Value
	case ast.ScalarNode:
		n.kind, n.text = scalar, source.GetToken().Value
	default:
		return nil, errorAt(n.line, "bad syntax: unexpected %s", source.Type().YAMLName())
	}
	n.size += len(n.text)
	return n, nil
}

func (b *builder) alias(name string, line int) (*node, error) {
	target, ok := b.anchors[name]
	if !ok {
		return nil, errorAt(line, `*%s names no anchor above it; text that starts with "*" must be quoted`, brief(name))
	}
	if b.aliasBytes += target.size; b.aliasBytes > maxAliasBytes {
		return nil, errorAt(line, "the aliases stand for more than the limit of %d MiB", maxAliasBytes>>20)
	}
	return target, nil
}

func (b *builder) fillList(n *node, sources []ast.Node) error {
	n.kind = list
	for _, source := range sources {
		item, err := b.build(source)
		if err != nil {
			return err
		}
		n.items = append(n.items, item)
		n.size += item.size
	}
	return nil
}

func (b *builder) fillMapping(n *node, pairs []*ast.MappingValueNode) error {
	n.kind = mapping
	var merges []*node
	for _, pair := range pairs {
		key, err := b.build(pair.Key)
		if err != nil {
			return err
		}
		value, err := b.build(pair.Value)
		if err != nil {
			return err
		}
		n.size += key.size + value.size
		switch {
		case !pair.Key.IsMergeKey():
			n.entries = append(n.entries, entry{key: key.text, line: key.line, value: value})
		case value.kind == list:
			merges = append(merges, value.items...)
		default:
			merges = append(merges, value)
		}
	}
	return n.merge(merges)
}

func (n *node) merge(others []*node) error {
	for _, other := range others {
		if other.kind != mapping {
			return errorAt(n.line, `"<<" can merge only maps`)
		}
		for _, e := range other.entries {
			e.merged = true
			n.entries = append(n.entries, e)
		}
	}
	return nil
}
