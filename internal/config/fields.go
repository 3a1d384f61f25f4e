package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// field is a struct's field under its name in files, which is its JSON name.
type field struct {
	name   string
	folded string
	index  []int
}

type fieldList []field

var fieldLists sync.Map // reflect.Type to fieldList

func fieldsOf(t reflect.Type) fieldList {
	if known, ok := fieldLists.Load(t); ok {
		return known.(fieldList)
	}
	var fields fieldList
	for _, f := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, field{name: name, folded: fold(name), index: f.Index})
		}
	}
	fieldLists.Store(t, fields)
	return fields
}

// named returns the field that a key spells, or an error that suggests one.
func (fields fieldList) named(key string) (field, error) {
	folded := fold(key)
	for _, f := range fields {
		if f.folded == folded {
			return f, nil
		}
	}
	if comment.MatchString(key) {
		return field{}, errors.New("bad syntax: " + commentAdvice)
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return field{}, fmt.Errorf("unknown field %q: %s", brief(key), suggest(key, names))
}

// suggest names the option that word is a near miss of, or else all of them.
func suggest(word string, options []string) string {
	if nearest := Nearest(word, options); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(options, ", ")
}

// Nearest returns the option that word is a near miss of, or "".
func Nearest(word string, options []string) string {
	folded := []rune(fold(brief(word)))
	nearest, least := "", min(len(folded)/2, 2)+1
	for _, option := range options {
		if distance := editDistance(folded, []rune(fold(option))); distance < least {
			nearest, least = option, distance
		}
	}
	return nearest
}

// editDistance is the Levenshtein distance.
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
