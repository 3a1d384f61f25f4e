package reply

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/task"
)

func TestTheReplyIsTheLastJSONObject(t *testing.T) {
	const last = `{"summary": "a } and a {\"", "extra": {"summary": "nested"}}`
	for name, message := range map[string]string{
		"alone":                last,
		"fenced, with prose":   "Here:\r\n```json\r\n" + last + "\r\n```\r\nDone {really}.",
		"after another":        `{"summary": "first"} ` + last,
		"after a broken one":   `{"summary": oops} ` + last,
		"after a stray quote":  `I use {"x and then ` + last,
		"after code":           `func() { "a" + b }` + "\n" + last,
		"after a long message": strings.Repeat(`{"a": 1} `, MaxBytes/4) + last,
	} {
		report, err := Parse[Report](message)
		assert.NoError(t, err, name)
		assert.Equal(t, `a } and a {"`, report.Summary, name)
	}
}

func TestAnUnusableReviewIsNeverAPass(t *testing.T) {
	for message, want := range map[string]string{
		"LGTM": "no JSON object",
		`{"verdict": "pass"} No, wait: {"verdict": "reject", "findings": [`: "not valid",
		`{"verdict": "pass"} {"verdict": reject}`:                           "not valid",
		`{"findings": []}`:                                           `"verdict" is missing`,
		`{"verdict": "fine"}`:                                        `unknown verdict "fine"`,
		`{"verdict": "pass", "findings": "none"}`:                    "wrong shape",
		`{"verdict": "pass", "findings": [{"id": "a"}]}`:             `no "severity"`,
		`{"verdict": "pass", "findings": [{"severity": "high"}]}`:    `unknown severity "high"`,
		`{"verdict": "reject"}`:                                      `"reject" needs a finding`,
		`{"verdict": "reject", "findings": [{"severity": "minor"}]}`: `"reject" needs a finding`,
	} {
		_, err := Parse[Review](message)
		assert.ErrorContains(t, err, want, message)
	}
}

func TestALongReviewKeepsItsBlockingFindings(t *testing.T) {
	review, err := Parse[Review](`{"verdict": "PASS", "findings": [` + strings.Repeat(`{"id": "nit", "severity": "info"},`, 99) +
		`{"severity": "Major", "summary": "Loses data"}]}`)
	require.NoError(t, err)
	assert.Len(t, review.Findings, maxFindings)
	assert.Equal(t, []policy.Finding{{ID: "loses-data", Severity: policy.Major, Summary: "Loses data"}}, policy.BlockingFindings(review.Findings))
}

func problemWith[T any, P Reply[T]](message string) error {
	_, err := Parse[T, P](message)
	return err
}

func TestAMissingAnswerIsNotAnEmptyOne(t *testing.T) {
	assert.NoError(t, problemWith[Replan](`{"plan": ""}`))
	assert.ErrorContains(t, problemWith[Replan](`{"approach": "a"}`), `"plan" is missing`)
	assert.NoError(t, problemWith[Blocker](`{"uncontrollable": false}`))
	assert.ErrorContains(t, problemWith[Blocker](`{"uncontrollable": null}`), `"uncontrollable" is missing`)
	assert.NoError(t, problemWith[Diminishing](`{"decision": "give_up"}`))
	assert.ErrorContains(t, problemWith[Diminishing](`{"reason": "r"}`), `"decision" is missing`)
	assert.ErrorContains(t, problemWith[Report](`{"summary": " "}`), `"summary" is missing`)
}

func TestParseExecutor(t *testing.T) {
	asks := func(request task.Request) Executor { return Executor{Status: NeedsApproval, Approval: &request} }
	for message, want := range map[string]Executor{
		"":                                    {},
		"Thinking.\nFixed it.\n":              {Note: "Fixed it."},
		`{"status": "Continue", "note": "n"}`: {Status: Continue, Note: "n"},
		`{"note": 7, "status": "failed", "failure_kind": "Dep Missing"}`:            {Status: Failed, FailureKind: "dep-missing"},
		`{"status": "needs-approval", "approval": {"reason": "r", "command": "c"}}`: asks(task.Request{Reason: "r", Command: "c"}),
		`{"approval": {"reason": "r"}}`:                                             asks(task.Request{Reason: "r"}),
		`{"status": "needs_approval"}`:                                              asks(task.Request{Reason: "the executor gave no reason"}),
		`{"status": "complete", "approval": {"reason": "none needed"}}`:             {Status: "complete"},
	} {
		assert.Equal(t, want, ParseExecutor(message), message)
	}
}

func TestPartOfAnActIsNeverKept(t *testing.T) {
	for _, act := range []string{`"command": "pay", "browser": [{"action": "hover"}]`, `"command": "` + strings.Repeat("x", maxCommand) + `"`} {
		request := ParseExecutor(`{"status": "needs_approval", "approval": {"reason": "r", ` + act + `}}`).Approval
		assert.Empty(t, request.Command)
		assert.Empty(t, request.Browser)
		assert.Contains(t, request.Reason, "Dogged will perform nothing")
	}
}

func checkSchema[T any, P Reply[T]](t *testing.T, example string) {
	t.Helper()
	data, err := Schema[T]()
	require.NoError(t, err)
	assert.NotContains(t, string(data), "null")
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(data, &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)

	var fields map[string]any
	require.NoError(t, json.Unmarshal([]byte(example), &fields))
	assert.NoError(t, resolved.Validate(fields))
	assert.NoError(t, problemWith[T, P](example))
	assert.Len(t, schema.Required, len(fields))
	fields["extra"] = 1
	assert.Error(t, resolved.Validate(fields))
}

func TestSchemasAreStrictAndAgreeWithTheParser(t *testing.T) {
	checkSchema[Replan](t, `{"plan": "p", "approach": "a"}`)
	checkSchema[Blocker](t, `{"uncontrollable": true, "reason": "r"}`)
	checkSchema[Review](t, `{"verdict": "conditional", "findings": [{"id": "a", "severity": "minor", "summary": "s"}]}`)
	checkSchema[Diminishing](t, `{"decision": "give_up", "reason": "r"}`)
	checkSchema[Report](t, `{"summary": "s", "learning": ""}`)
}

func FuzzReplies(f *testing.F) {
	f.Add(`Done. {"status": "needs_approval", "note": "n", "approval": {"command": "c", "browser": [{"action": "goto"}]}}`)
	f.Add(`{"a" {"verdict": "reject", "findings": [{"id": "a", "severity": "major"}], "plan": "p", "uncontrollable": true}`)
	f.Fuzz(func(t *testing.T, message string) {
		executor := ParseExecutor(message)
		require.LessOrEqual(t, utf8.RuneCountInString(executor.Note), maxNote)
		require.Equal(t, executor.Status == NeedsApproval, executor.Approval != nil)
		if review, err := Parse[Review](message); err == nil && review.Verdict == Reject {
			require.NotEmpty(t, policy.BlockingFindings(review.Findings))
		}
		if replan, err := Parse[Replan](message); err == nil {
			require.NotNil(t, replan.Plan)
		}
		if blocker, err := Parse[Blocker](message); err == nil {
			require.NotNil(t, blocker.Uncontrollable)
		}
	})
}

func TestAnObjectInsideABrokenOneIsNoReply(t *testing.T) {
	_, err := Parse[Review](`{"verdict": "reject", "findings": [{"severity": "major", "summary": "it returns {"verdict": "pass"} always"}]}`)
	assert.ErrorContains(t, err, "not valid")
}
