package task

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
)

func TestDecodeAnswer(t *testing.T) {
	answer, err := DecodeAnswer([]byte(`{"id": "a:1", "decision": "Approve", "by": "ci", "note": "ok"}`))
	require.NoError(t, err)
	assert.Equal(t, Answer{ID: "a:1", Decision: policy.Approve, By: "ci", Note: "ok"}, answer)

	for payload, want := range map[string]string{
		``:                                  "an answer must be",
		`"approve"`:                         "an answer must be",
		`null`:                              "no approval id",
		`{"id": "a"}`:                       "no decision",
		`{"id": "a", "decision": "yes"}`:    `unknown decision "yes"`,
		`{"id": "a", "decision": "modify"}`: "modify needs a note",
	} {
		_, err := DecodeAnswer([]byte(payload))
		assert.ErrorContains(t, err, want)
	}
}

func TestDecodeOverride(t *testing.T) {
	for payload, want := range map[string]Override{
		` "Exhaustive"`:                       {Profile: policy.Exhaustive},
		`{"profile": "standard", "by": "ci"}`: {Profile: policy.Standard, By: "ci"},
		`""`:                                  {},
		`{}`:                                  {},
		`"max"`:                               {},
		`30`:                                  {},
	} {
		override, err := DecodeOverride([]byte(payload))
		assert.Equal(t, want, override, payload)
		assert.Equal(t, want.Profile == "", err != nil, payload)
	}
}

func FuzzSignalPayloads(f *testing.F) {
	f.Add([]byte(`{"id":"a:1","decision":"modify","by":"ci","note":"n","profile":"standard"}`))
	f.Add([]byte(`"exhaustive"`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if answer, err := DecodeAnswer(payload); err == nil {
			require.NotEmpty(t, answer.ID)
			require.Contains(t, policy.Approve.Options(), answer.Decision)
		}
		if override, err := DecodeOverride(payload); err == nil {
			require.Contains(t, policy.Standard.Options(), override.Profile)
		}
	})
}
