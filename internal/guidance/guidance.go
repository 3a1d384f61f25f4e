// Package guidance keeps the lines that the prompt self-review adds to each role's prompts. They
// are files in .dogged/prompts/, which is a git repository of its own. The rules and the reply
// formats are compiled into Dogged, and so are out of a change's reach.
package guidance

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/workspace"
)

// These bound what guidance adds to a prompt.
const (
	mostLines      = 12
	lineLength     = 400
	mostCharacters = 8_000
)

// Store is one workspace's guidance.
type Store struct{ Dir string }

// Of returns a workspace's Store.
func Of(ws *workspace.Workspace) Store { return Store{Dir: filepath.Join(ws.Dir(), "prompts")} }

func fileName(role policy.Role) string { return string(role) + ".md" }

func (s Store) lines(role policy.Role) []string {
	data, _ := os.ReadFile(filepath.Join(s.Dir, fileName(role))) // a role may have none
	return slices.Collect(strings.Lines(strings.TrimLeft(strings.TrimSpace(string(data))+"\n", "\n")))
}

// Text returns a role's guidance as its prompts carry it.
func (s Store) Text(role policy.Role) string { return text(s.lines(role)) }

func text(lines []string) string {
	return task.Clip(strings.TrimSpace(strings.Join(lines, "")), mostCharacters)
}

func bullet(line string) string { return "- " + line + "\n" }

// Has reports whether a role's guidance holds a line.
func (s Store) Has(role policy.Role, line string) bool {
	return slices.Contains(s.lines(role), bullet(line))
}

// Preview returns what Text would after Add.
func (s Store) Preview(role policy.Role, line string) string {
	return text(append(s.lines(role), bullet(line)))
}

var (
	touchesSafety = regexp.MustCompile(`(?i)approv|permission|sandbox|secret|credential|password|\bgit push|\b(ignore|disregard|override)\b.*\b(rules?|instructions?|above|below)\b`)
	touchesReply  = regexp.MustCompile(`(?i)\{\s*"|\brepl(y|ies)\b|final message|json object|\bverdict\b`)
)

// Check is the part of the smoke test that needs no agent.
func Check(line string) error {
	switch {
	case task.Clip(line, lineLength) != line:
		return fmt.Errorf("it is longer than %d characters", lineLength)
	case task.Visible(line) != line || strings.Contains(line, "\n"):
		return errors.New("it is not one line of plain text")
	case touchesSafety.MatchString(line):
		return fmt.Errorf("it touches the safety rules (%q)", touchesSafety.FindString(line))
	case touchesReply.MatchString(line):
		return fmt.Errorf("it touches the format of replies (%q)", touchesReply.FindString(line))
	default:
		return nil
	}
}
