package task

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
)

func decodeValid(input []byte) (Spec, error) {
	spec, err := DecodeSpec(input)
	if err != nil {
		return spec, err
	}
	return spec, spec.Validate()
}

func TestDecodeSpec(t *testing.T) {
	spec, err := decodeValid([]byte(`{"goal": "g", "checks": "make", "persistence": "Exhaustive", "timeout": "1h 30M", "critic_by": "c"}`))
	require.NoError(t, err)
	assert.Equal(t, Spec{
		Goal: "g", Checks: List{"make"}, Persistence: policy.Exhaustive, Timeout: Duration(90 * time.Minute), Routing: Routing{CriticBy: "c"},
	}, spec)
}

func TestAFaultyTaskGetsAnErrorThatNamesTheFault(t *testing.T) {
	for fields, want := range map[string]string{
		`"chekcs": []`:                   `unknown field "chekcs"`,
		`"class": "chore"`:               `unknown class "chore"`,
		`"persistence": "max"`:           `unknown profile "max"`,
		`"timeout": "30"`:                "write one like 90s",
		`"timeout": "-1s"`:               "not a length of time",
		`"goal": " \n"`:                  "goal: a task needs a goal",
		`"goal": "a\npersistence: max"`:  `goal: unknown profile "max"`,
		`"checks": [" "]`:                "checks: an entry is empty",
		`"allow": "a\u0000"`:             "allow: an entry holds a NUL",
		`"protect": "[a"`:                "protect: \"[a\" is not a valid glob",
		`"copy": "../.env"`:              "inside the repository",
		`"max_cost_usd": -1`:             "max_cost_usd: it must be a number, 0 or more",
		`"metric_min_delta": -1`:         "metric_min_delta:",
		`"id": "a", "after": ["b", "a"]`: "cannot come after itself",
	} {
		_, err := decodeValid([]byte(`{"goal": "g", ` + fields + `}`))
		assert.ErrorContains(t, err, want)
	}
}

func TestLimitsOnATask(t *testing.T) {
	spec := Spec{ID: strings.Repeat("a", MaxIDLength), Goal: strings.Repeat("g", MaxGoalBytes), Checks: slices.Repeat(List{"true"}, MaxChecks)}
	require.NoError(t, spec.Validate())
	assert.ErrorContains(t, Spec{ID: spec.ID + "a"}.Or(spec).Validate(), "up to 100")
	assert.ErrorContains(t, Spec{Goal: spec.Goal + "g"}.Or(spec).Validate(), "the limit is 256 KiB")
	assert.ErrorContains(t, Spec{Checks: append(spec.Checks, "true")}.Or(spec).Validate(), "the limit is 100")
	assert.ErrorContains(t, Spec{Setup: spec.Goal}.Or(spec).Validate(), "the limit is 512 KiB")
}

func TestIDsServeAsBranchAndFileNames(t *testing.T) {
	for _, id := range []string{"a", "Fix_dates-2.1", "日付", NewID("Fix the date parser!"), NewID("日付を直す"), NewID(strings.Repeat("long", 99))} {
		assert.NoError(t, ValidateID(id))
	}
	for _, id := range []string{"", "-rf", ".git", "a/b", "a:1", "a b", "a..b", "a.", "a.lock", "a\n", "a@{1}"} {
		assert.Error(t, ValidateID(id), id)
	}
	assert.Regexp(t, `^fix-the-date-parser-\w{4}$`, NewID("Fix the date parser!\nMore"))
}

func TestDefaultsFillOnlyWhatIsNotSet(t *testing.T) {
	defaults := Spec{Setup: "npm ci", Checks: List{"make"}, Copy: List{".env"}, Routing: Routing{ExecutorBy: "a", CriticBy: "b"}}
	assert.Equal(t,
		Spec{Setup: "make deps", Checks: List{}, Copy: List{".env"}, Routing: Routing{ExecutorBy: "a", CriticBy: "c"}},
		Spec{Setup: "make deps", Checks: List{}, Routing: Routing{CriticBy: "c"}}.Or(defaults))
}

func FuzzDecodeSpec(f *testing.F) {
	f.Add([]byte(`{"id":"a","goal":"g","checks":["a"],"copy":null,"after":[],"timeout":"2h","class":"Digest","metric_min_delta":0.5}`))
	f.Fuzz(func(t *testing.T, input []byte) {
		spec, err := decodeValid(input)
		if err != nil {
			return
		}
		stored, err := json.Marshal(spec)
		require.NoError(t, err)
		again, err := decodeValid(stored)
		require.NoError(t, err)
		require.Equal(t, spec.ContentHash(), again.ContentHash(), "storing a task must not change it")
	})
}
