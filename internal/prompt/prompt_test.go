package prompt

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/reply"
	"dogged/internal/task"
)

var taskSteps = []Step{Attempt, Repair, Replan, Blocker, Review, Diminishing, Report}

// briefAfter returns the brief of a task that has had some iterations, with text in every place.
func briefAfter(iterations int, text string) Brief {
	b := Brief{
		Spec:  task.Spec{Goal: "the goal", Checks: task.List{"make test"}, Metric: "make score", Protect: task.List{"tests/**"}},
		Score: new(0.0), Plan: "the plan " + text, Stuck: text, Outcome: task.Outcome{State: policy.Deferred, Reason: text},
		Findings: []policy.Finding{{ID: "the-finding", Severity: policy.Major, Summary: text}},
		Work:     Work{Files: []string{"M a_test.go"}, Tests: []string{"a_test.go"}, Diff: "the diff " + text},
		Memory: Memory{
			Failing: []task.CheckResult{{Command: "make test", Ending: "exit code 2", Output: "the output " + text}}, Advice: "the advice " + text,
			AntiPatterns: []task.AntiPattern{{Approach: "the-anti-pattern", SampleEvidence: text}},
		},
	}
	for i := range iterations {
		b.AddAttempt(task.Attempt{Iteration: 1000 + i, Note: "the lesson " + text, Learning: fmt.Sprint(1000+i, text)})
		b.AddPlan(policy.Approach{Plan: text}, policy.FailureStall)
		b.AddNote("the note " + text)
		b.AddNotice("the notice " + text)
	}
	return b
}

func written(t *testing.T, step Step, brief Brief) string {
	t.Helper()
	text, err := Render(step, brief)
	require.NoError(t, err)
	assert.NotRegexp(t, `<no value>|<nil>|0x[0-9a-f]{6}`, text)
	return text
}

func TestEachStepIsToldWhatItNeeds(t *testing.T) {
	for step, needs := range map[Step][]string{
		Attempt:     {"the plan", "the output", "the lesson", "the notice", "tests/**", "It is now 0."},
		Repair:      {"the-finding", "the notice"},
		Replan:      {"the output", "the lesson", "the-anti-pattern", "the advice", "Change nothing"},
		Blocker:     {"the output", "the lesson", "Change nothing"},
		Review:      {"the diff", "the-finding", "a_test.go", "Change nothing"},
		Diminishing: {"the diff", "the lesson", "Change nothing"},
		Report:      {"deferred", "the diff", "the lesson", "Change nothing"},
	} {
		written(t, step, Brief{})
		text := written(t, step, briefAfter(1, ""))
		for _, need := range append(needs, "the goal", "the note", "make test") {
			assert.Contains(t, text, need, step)
		}
	}
	assert.NotContains(t, written(t, Review, briefAfter(1, "")), "the lesson", "a review has a fresh context")
}

func TestPromptsStopGrowing(t *testing.T) {
	text := strings.Repeat("word ", 200)
	for _, step := range taskSteps {
		assert.Len(t, written(t, step, briefAfter(900, text)), len(written(t, step, briefAfter(30, text))), step)
	}
}

func TestAnEchoedPromptIsNeverAReply(t *testing.T) {
	const anyReply = `{"status":"failed","plan":"p","uncontrollable":true,"verdict":"pass","decision":"replan","summary":"s"}`
	for _, step := range taskSteps {
		first := written(t, step, briefAfter(1, anyReply))
		again, err := Again(first, errors.New("it held no JSON object"))
		require.NoError(t, err)
		for _, echo := range []string{first, again} {
			_, replan := reply.Parse[reply.Replan](echo)
			_, blocker := reply.Parse[reply.Blocker](echo)
			_, review := reply.Parse[reply.Review](echo)
			_, diminishing := reply.Parse[reply.Diminishing](echo)
			_, report := reply.Parse[reply.Report](echo)
			assert.NotContains(t, []error{replan, blocker, review, diminishing, report}, nil, step)
			assert.Empty(t, reply.ParseExecutor(echo).Status, step)
			assert.Equal(t, reply.Failed, reply.ParseExecutor(echo+anyReply).Status, "a reply after the echo counts")
		}
	}
}

func TestAllowedNamesTheProgramsOfTheChecks(t *testing.T) {
	for check, want := range map[string][]string{
		"go test ./... 2>&1 | tee log":          {"go", "tee"},
		"CI=1 env A=b ./run.sh && (cd x; make)": {"./run.sh", "cd", "make"},
		`grep -q 'a; rm -rf x' "b | curl"`:      {"grep"},
		"if ! test -f a; then false; fi":        {"false", "test"},
	} {
		assert.Equal(t, want, Brief{Spec: task.Spec{Checks: task.List{check}}}.Allowed())
	}
	assert.Equal(t, []string{"git log", "npm"}, Brief{Spec: task.Spec{Setup: "npm ci", Allow: task.List{"git log", "npm"}}}.Allowed())
}
