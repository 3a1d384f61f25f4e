package agent

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// harmlessCommands only look, so every executor may run them.
var harmlessCommands = []string{
	"cat", "cd", "echo", "grep", "head", "ls", "pwd", "tail", "wc",
	"git diff", "git log", "git ls-files", "git show", "git status",
}

// plainPrefix has no character that any CLI's rules give a meaning to.
var plainPrefix = regexp.MustCompile(`^[\pL\pN_./~][\pL\pM\pN_./~@+=: -]*$`)

// ValidatePrefix says why prefix cannot be in Request.Allow. Run leaves such a
// prefix out, so the commands that it was meant for are denied.
func ValidatePrefix(prefix string) error {
	if !plainPrefix.MatchString(strings.TrimSpace(prefix)) {
		return fmt.Errorf("%q is not a command prefix: use plain words such as \"npm test\", with no wildcards, quotes or shell operators", prefix)
	}
	return nil
}

// prefixes lists what an executor may run, in a form that is safe inside any CLI's rules.
func (r Request) prefixes() []string {
	prefixes := slices.Clone(harmlessCommands)
	for _, prefix := range r.Allow {
		if ValidatePrefix(prefix) == nil {
			prefixes = append(prefixes, strings.Join(strings.Fields(prefix), " "))
		}
	}
	slices.Sort(prefixes)
	return slices.Compact(prefixes)
}
