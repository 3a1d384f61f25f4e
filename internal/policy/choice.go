package policy

import (
	"fmt"
	"slices"
	"strings"
)

// Choose returns the option that text names, in any letter case. Empty text is the zero value,
// which callers read as "not set". The error names the field by what, and lists the options.
func Choose[T ~string](what, text string, options ...T) (T, error) {
	choice := T(strings.ToLower(strings.TrimSpace(text)))
	if choice == "" || slices.Contains(options, choice) {
		return choice, nil
	}
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = string(option)
	}
	return "", fmt.Errorf("unknown %s %q: use one of %s", what, text, strings.Join(names, ", "))
}
