package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

// completions asks as a shell does. The last argument is the word being typed.
func completions(r *rig.Rig, args ...string) (words []string) {
	for line := range strings.Lines(r.Must(append([]string{"__completeNoDesc"}, args...)...).Stdout) {
		if !strings.HasPrefix(line, ":") {
			words = append(words, strings.TrimSpace(line))
		}
	}
	return words
}

func TestCompletionFitsEachCommand(t *testing.T) {
	r := newRig(t, `[ "$DOGGED_TASK_ID" = parked ] && `+asksToFinish+"\n"+rig.Fixes)
	r.Write("tasks.yaml", `[{id: done, goal: "Fix \e[31m\tit", checks: test -f done}, {id: parked, goal: g, checks: test -f done}]`)
	r.Expect(3, "run", "tasks.yaml")
	r.Must("add", "Later", "--id=queued")

	for line, want := range map[string]string{
		"show ":                      "queued parked done",
		"show p":                     "parked",
		"show done ":                 "",
		"approve ":                   "parked",
		"merge ":                     "done",
		"retry ":                     "done",
		"cancel ":                    "queued parked",
		"cancel parked ":             "queued",
		"wait queued ":               "parked",
		"persistence queued ":        "standard persistent exhaustive",
		"add ":                       "yaml yml json",
		"add g --after d":            "done",
		"run g --priority ":          "high normal low",
		"run g --executor-by s":      "scripted",
		"retry done --critic-by cod": "codex",
		"-C " + r.Scratch + " show ": "",
	} {
		assert.Equal(t, want, strings.Join(completions(r, strings.Split(line, " ")...), " "), "dogged %s", line)
	}
	assert.Contains(t, r.Must("__complete", "merge", "").Stdout, "done\t"+`complete: Fix \x1b[31m it`)
}

func TestEveryHelpHasAnExample(t *testing.T) {
	t.Parallel()
	r := rig.Bare(t, "not-a-repository")
	listed := regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) +[A-Z]`)
	var walked []string
	var walk func(path []string)
	walk = func(path []string) {
		name := strings.Join(append([]string{"dogged"}, path...), " ")
		walked = append(walked, name)
		_, rest, _ := strings.Cut(r.Must(append(path, "--help")...).Stdout, "\nExamples:\n")
		examples, rest, _ := strings.Cut(rest, "\n\n")
		assert.Contains(t, examples, name, "the examples of %s", name)
		for _, sub := range listed.FindAllStringSubmatch(rest, -1) {
			walk(append(slices.Clip(path), sub[1]))
		}
	}
	walk(nil)
	assert.Subset(t, walked, []string{"dogged run", "dogged mcp", "dogged antipatterns forget", "dogged completion zsh", "dogged help"})
}

func TestVersionNeedsNoRepository(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, `^dogged version \S+\n$`, rig.Bare(t, "empty").Must("--version").Stdout)
}

func TestCompletionScriptsNeedNoRepository(t *testing.T) {
	t.Parallel()
	r := rig.Bare(t, "empty")
	for _, shell := range []string{"bash", "zsh", "fish"} {
		require.Contains(t, r.Must("completion", shell).Stdout, "__complete")
	}
}
