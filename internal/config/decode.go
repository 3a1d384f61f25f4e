package config

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"dogged/internal/task"
)

// maxWholeNumber is far above any useful count, and keeps a count of days within a time.Duration.
const maxWholeNumber = 100_000

// decode writes a node over a value, whose fields stay as they are where the node is silent.
func decode(n *node, into reflect.Value, path string) error {
	if n.kind == null {
		return nil
	}
	if into.Type() == reflect.TypeFor[task.List]() && n.kind == scalar {
		n = &node{kind: list, line: n.line, items: []*node{n}}
	}
	switch kind := into.Kind(); {
	case kind == reflect.Pointer:
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		return decode(n, into.Elem(), path)
	case n.kind != nodeKindOf(kind):
		return problem(n.line, path, mismatch(n, into.Type()))
	case kind == reflect.Struct:
		return decodeStruct(n, into, path)
	case kind == reflect.Map:
		return decodeMap(n, into, path)
	case kind == reflect.Slice:
		return decodeList(n, into, path)
	default:
		return problem(n.line, path, decodeScalar(n.text, into))
	}
}

func problem(line int, path string, err error) error {
	switch {
	case err == nil:
		return nil
	case path == "":
		return &Error{Line: line, Err: err}
	default:
		return &Error{Line: line, Err: &task.FieldError{Field: path, Err: err}}
	}
}

func nodeKindOf(kind reflect.Kind) nodeKind {
	switch kind {
	case reflect.Struct, reflect.Map:
		return mapping
	case reflect.Slice:
		return list
	default:
		return scalar
	}
}

func mismatch(n *node, want reflect.Type) error {
	found := [...]string{scalar: strconv.Quote(brief(n.text)), list: "a list", mapping: "a map"}[n.kind]
	switch {
	case want == reflect.TypeFor[task.Spec]():
		return fmt.Errorf(`expected a task's fields, such as "goal: ..." or "checks: ...", found %s`, found)
	case want.Kind() == reflect.Struct:
		return fmt.Errorf(`expected fields such as "%s: ...", found %s`, fieldsOf(want)[0].name, found)
	case want.Kind() == reflect.Map:
		return fmt.Errorf(`expected "name: value" pairs, found %s`, found)
	case want.Kind() == reflect.Slice && want != reflect.TypeFor[task.List]():
		return fmt.Errorf("expected a list such as [a, b], found %s", found)
	case want.Kind() != reflect.String && want.Kind() != reflect.Slice:
		return fmt.Errorf("expected one value, found %s", found)
	case n.kind == mapping:
		return fmt.Errorf(`expected text, found %s: if it is text that holds ": " or starts with "{", quote it`, found)
	default:
		return fmt.Errorf(`expected text, found %s: if it is text that starts with "[", quote it`, found)
	}
}

func decodeStruct(n *node, into reflect.Value, path string) error {
	fields, seen := fieldsOf(into.Type()), seenKeys{}
	for _, e := range n.entries {
		f, err := fields.named(e.key)
		if err != nil {
			return problem(e.line, path, err)
		}
		first, err := seen.first(f.name, e, path)
		if first {
			err = decode(e.value, into.FieldByIndex(f.index), join(path, f.name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(n *node, into reflect.Value, path string) error {
	into.Set(reflect.MakeMap(into.Type()))
	seen := seenKeys{}
	for _, e := range n.entries {
		key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		if strings.TrimSpace(e.key) == "" {
			return errorAt(e.line, "%s: a name is empty", path)
		}
		if err := decodeScalar(e.key, key); err != nil {
			return problem(e.line, path, err)
		}
		first, err := seen.first(key.String(), e, path)
		if first {
			err = decode(e.value, value, join(path, brief(key.String())))
			into.SetMapIndex(key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// seenKeys holds the line of each key of one map.
type seenKeys map[string]int

// first reports whether the entry is the one that counts. Only a merged entry may repeat a key.
func (s seenKeys) first(name string, e entry, path string) (bool, error) {
	line, repeated := s[name]
	if !repeated {
		s[name] = e.line
	} else if !e.merged {
		return false, errorAt(e.line, "%s: duplicate key: it is already set on line %d", join(path, brief(name)), line)
	}
	return !repeated, nil
}

func decodeList(n *node, into reflect.Value, path string) error {
	into.Set(reflect.MakeSlice(into.Type(), len(n.items), len(n.items)))
	for i, item := range n.items {
		if item.kind == null {
			return errorAt(item.line, "%s: an entry is empty", path)
		}
		if err := decode(item, into.Index(i), path); err != nil {
			return err
		}
	}
	return nil
}

func decodeScalar(text string, into reflect.Value) error {
	unmarshaler, parses := reflect.TypeAssert[encoding.TextUnmarshaler](into.Addr())
	if into.Kind() == reflect.String && !parses {
		into.SetString(text)
		return nil
	}
	switch text = strings.TrimSpace(text); {
	case text == "":
		return nil
	case parses:
		return unmarshaler.UnmarshalText([]byte(brief(text)))
	default:
		return decodeNumber(text, into)
	}
}

func decodeNumber(text string, into reflect.Value) error {
	number, err := strconv.ParseFloat(text, 64)
	isAmount := err == nil && number >= 0 && !math.IsInf(number, 1)
	switch {
	case into.CanFloat() && isAmount:
		into.SetFloat(number)
	case into.CanFloat():
		return fmt.Errorf("expected a number, 0 or more, such as 2.5; found %q", brief(text))
	case isAmount && number == math.Trunc(number) && number <= maxWholeNumber:
		into.SetInt(int64(number))
	default:
		return fmt.Errorf("expected a whole number, not negative and at most %d; found %q", maxWholeNumber, brief(text))
	}
	return nil
}
