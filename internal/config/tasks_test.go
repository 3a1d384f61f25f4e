package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"dogged/internal/policy"
	"dogged/internal/task"
)

func specsIn(t *testing.T, text string) []task.Spec {
	t.Helper()
	tasks, err := loadTasks(t, text)
	require.NoError(t, err)
	var specs []task.Spec
	for _, l := range tasks {
		specs = append(specs, l.Spec)
	}
	return specs
}

func TestTaskFilesAsSaved(t *testing.T) {
	want := []task.Spec{{
		ID: "dates", Goal: "日付の解析を直す\nKeep the café's \"old\" format.\n",
		Checks: task.List{"go test ./...", "test -f out.txt"}, Review: policy.ReviewRequired, MaxCostUSD: 2.5,
	}, {
		ID: "docs", Goal: "Document it 🐝", After: task.List{"dates"},
		Timeout: task.Duration(30 * time.Minute), Routing: task.Routing{ExecutorBy: "codex"},
	}}
	for _, name := range []string{"tasks.yaml", "tasks.json"} {
		for form, text := range savedForms(t, sample(t, name)) {
			t.Run(name+" "+form, func(t *testing.T) { assert.Equal(t, want, specsIn(t, text)) })
		}
	}
}

func TestTaskForms(t *testing.T) {
	for text, want := range map[string][]task.Spec{
		"{goal: 123, id: 007, base: 1e10, review: off, lock: 8080, checks: [true, 0x1F, 1_000, 1.50, .inf]}": {{
			Goal: "123", ID: "007", Base: "1e10", Review: policy.ReviewOff, Lock: "8080",
			Checks: task.List{"true", "0x1F", "1_000", "1.50", ".inf"},
		}},
		"GOAL: !!str a\nPriority: HIGH\nchecks: []\nlock:\n":          {{Goal: "a", Priority: policy.High, Checks: task.List{}}},
		"%YAML 1.2\n---\ngoal: a\n---\n---\n- goal: b\n...\n---\n":    {{Goal: "a"}, {Goal: "b"}},
		"- goal: a\n  checks:\n  - x\n  lock:\n-\n  goal: b":          {{Goal: "a", Checks: task.List{"x"}}, {Goal: "b"}},
		"goal:\t'a\tb'\t# c\td\nlock: e\t# f\nsetup: | # g\n  h\ti\n": {{Goal: "a\tb", Lock: "e", Setup: "h\ti\n"}},
		"goal: >-\n  a\n  b\nsetup: |\n  ---\n  - x\n":                {{Goal: "a b", Setup: "---\n- x\n"}},
		"- &a {goal: a, lock: &l db}\n- &b {goal: b, base: *l}\n- Goal: c\n  <<: [*a, *b]": {
			{Goal: "a", Lock: "db"}, {Goal: "b", Base: "db"}, {Goal: "c", Lock: "db", Base: "db"},
		},
	} {
		assert.Equal(t, want, specsIn(t, text), text)
	}
}

func TestAnyTextSurvivesJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := task.Spec{Goal: "x" + rapid.String().Draw(t, "goal"), Setup: rapid.StringOf(rapid.RuneFrom([]rune(" \t\n\"'\\#:-,{}a"))).Draw(t, "setup")}
		data, err := json.MarshalIndent(want, "", rapid.SampledFrom([]string{"", "\t", "  "}).Draw(t, "indent"))
		require.NoError(t, err)
		tasks, err := parseTasks("t.json", data)
		require.NoError(t, err)
		require.Equal(t, want, tasks[0].Spec)
	})
}

func TestTaskFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                                        `: the file holds no task`,
		"# soon\n[]":                              `: the file holds no task`,
		"- goal: a\n- id: b":                      `:2: goal: a task needs a goal`,
		"- goal: a\n-\n- goal: b":                 `:2: goal: a task needs a goal`,
		"- Fix it":                                `:1: expected a task's fields`,
		"goal: a\ncheck: x":                       `:2: unknown field "check": did you mean "checks"?`,
		"goal: a\ngoal: b":                        `:2: goal: duplicate key`,
		"goal: a\nclass: chores":                  `:2: class: unknown class "chores"`,
		"goal: a\nid: a/b":                        `:2: id: "a/b" cannot be a task id`,
		"- {id: a, goal: a}\n- goal: b\n  id: A":  `:3: id: "A" is already used on line 1`,
		"goal: a\nchecks:\n  - x\n  - echo a: b":  `:4: checks: expected text, found a map: if it is text that holds ": " or starts with "{", quote it`,
		"goal: a\nchecks:\n  - [ -f x ]":          `:3: checks: expected text, found a list`,
		"goal: a\nchecks:\n  - ! grep TODO x":     `:3: text that starts with "!" must be quoted`,
		"goal: a\nchecks:\n  -\n  - x":            `:3: checks: an entry is empty`,
		"goal: a\nprotect:\n  - *_test.go":        `:3: *_test.go names no anchor`,
		"id: a\ngoal: Fix: the parser":            `:2: bad syntax: mapping value is not allowed in this context; check the indentation, and quote`,
		"goal: a\nchecks: [ -f x ]":               `:2: checks: "-f x" is not a command`,
		"id: a\ngoal: a\tb":                       `:2: this text holds a tab`,
		"goal: \"a\tb\"\nid: a":                   `:1: this text holds a tab`,
		"id: a\ngoal:\u00a0a\nlock: b":            `:2: bad syntax: there is a no-break`,
		"id: a\ngoal：直す\nlock: b":                 `:2: bad syntax: there is a full-width colon`,
		"```yaml\ngoal: a\n```":                   `:1: bad syntax: remove the Markdown fence`,
		"{\n\t// why\n\t\"goal\": \"a\"\n}":       `:2: bad syntax: a comment must start`,
		"goal: a\n<<: b":                          `:1: "<<" can merge only maps`,
		"&a {goal: *a}":                           `:1: *a names no anchor`,
		"{\n\"goal\": \"a\",\n\"timeout\": 30\n}": `:3: timeout: "30" is not a length of time`,
		"goal: a\nchecks: [*\x1b]":                `:2: *\x1b names no anchor`,
		"g\x00o\x00a\x00l\x00":                    `:1: this is not UTF-8 text`,
	} {
		t.Run(want, func(t *testing.T) {
			_, err := loadTasks(t, text)
			requireFault(t, err, "t.yaml"+want)
		})
	}
}

func TestLimits(t *testing.T) {
	bomb := "- &a0 [x]\n"
	for i := range 20 {
		bomb += fmt.Sprintf("- &a%d [%s x]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for want, text := range map[string]string{
		"larger than the limit of 16 MiB":       strings.Repeat("x", MaxFileBytes+1),
		"lines and separators":                  strings.Repeat("[", maxMarks+1),
		":1: lists and maps are nested":         strings.Repeat("[", 1000),
		":2: lists and maps are nested":         "\n" + strings.Repeat("- ", 1000),
		"the aliases stand for more":            bomb,
		":10001: the limit is 10000 tasks in a": strings.Repeat("- goal: a\n", MaxTasks+1),
		":20002: the limit is 10000 tasks in a": strings.Repeat("---\ngoal: a\n", MaxTasks+1),
	} {
		_, err := loadTasks(t, text)
		requireFault(t, err, want)
	}
	assert.Len(t, specsIn(t, manyTasks(MaxTasks)), MaxTasks)
}

func TestLocate(t *testing.T) {
	tasks, err := loadTasks(t, "- goal: a\n- goal: b\n  Critic-By: nobody\n")
	require.NoError(t, err)
	_, err = new(Default()).Resolve(tasks[1].Spec)
	requireFault(t, tasks[1].Locate(err), `t.yaml:3: critic_by: unknown agent "nobody"`)

	cause := errors.New("it is already queued")
	assert.EqualError(t, tasks[1].Locate(cause), "t.yaml:2: it is already queued")
	assert.ErrorIs(t, tasks[1].Locate(cause), cause)
	assert.NoError(t, tasks[1].Locate(nil))
	assert.Equal(t, cause, Listed{}.Locate(cause))
}

func TestIsTaskFile(t *testing.T) {
	for arg, want := range map[string]bool{"a.yaml": true, "dir/A.YML": true, "a.Json": true, "yaml": false, "Fix a.json now": false} {
		assert.Equal(t, want, IsTaskFile(arg), arg)
	}
}

func manyTasks(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "- id: t%d\n  goal: Fix the date parser\n  lock:\n  checks: [go test ./..., go vet ./...]\n", i)
	}
	return text.String()
}

func BenchmarkParseTasks(b *testing.B) {
	for _, count := range []int{1000, MaxTasks} {
		data := []byte(manyTasks(count))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				_, err := parseTasks("t.yaml", data)
				require.NoError(b, err)
			}
		})
	}
}
