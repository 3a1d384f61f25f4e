package policy

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInputsHash(t *testing.T) {
	hash := InputsHash("Fix the parser", []string{"go vet", "go test"}, "initial")
	assert.Regexp(t, "^[0-9a-f]{64}$", hash)
	assert.Equal(t, hash, InputsHash(" fix  THE\r\nparser\n", []string{"go  test ", "go vet"}, "initial"))
	for name, other := range map[string]string{
		"goal":           InputsHash("Fix the lexer", []string{"go vet", "go test"}, "initial"),
		"slug":           InputsHash("Fix the parser", []string{"go vet", "go test"}, "regexp"),
		"checks":         InputsHash("Fix the parser", []string{"go test"}, "initial"),
		"a check's case": InputsHash("Fix the parser", []string{"go vet", "go TEST"}, "initial"),
		"joined checks":  InputsHash("Fix the parser", []string{"go test,go vet"}, "initial"),
	} {
		assert.NotEqual(t, hash, other, name)
	}
}

func TestFingerprintIsTheHashOfItsPartsConcatenated(t *testing.T) {
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte("candidateabcstall"))), Fingerprint(ClassCandidate, "abc", "stall"))
}

func TestAnApproachIsKnownByItsSlugOrElseItsPlan(t *testing.T) {
	var c Course
	for _, tc := range []struct {
		plan      Plan
		id, known string
	}{
		{Plan{}, "AP-01", "initial"},
		{Plan{Text: "Use a regexp", Slug: "Use Regexp!"}, "AP-02", "use-regexp"},
		{Plan{Text: "Write a lexer"}, "AP-03", "Write a lexer"},
	} {
		assert.Equal(t, StepLookup, c.Begin("goal", []string{"check"}, tc.plan).Step)
		assert.Equal(t, tc.id, c.Approach.ID())
		assert.Equal(t, InputsHash("goal", []string{"check"}, tc.known), c.Approach.Hash)
	}
}

func TestLookupWarnsAtThreeAndSkipsFromThree(t *testing.T) {
	for failures, want := range map[int]Lookup{0: {}, 2: {}, 3: {Warn: true, Skip: true}, 4: {Skip: true}} {
		tr := newTrial(Standard)
		lookup, move := tr.LookedUp(failures)
		assert.Equal(t, want, lookup, failures)
		assert.Equal(t, map[bool]Step{true: StepReplan, false: StepAttempt}[want.Skip], move.Step)
		assert.Equal(t, 12, tr.Left())
		assert.Empty(t, tr.Tried)
		assert.Zero(t, tr.Ended)
	}
}

func TestSkipsEscalate(t *testing.T) {
	lookUp := func(tr *trial, failures int) Move {
		_, move := tr.LookedUp(failures)
		return move
	}
	escalated := func() *trial {
		tr := newTrial(Standard)
		for _, want := range []Step{StepReplan, StepReplan, StepEscalate} {
			require.Equal(t, want, lookUp(tr, 3).Step)
		}
		return tr
	}
	replanned := func() *trial {
		tr := escalated()
		require.Equal(t, StepReplan, tr.Escalated(true).Step)
		return tr
	}
	assert.Equal(t, Deferred, escalated().Escalated(false).State, "the critic gives up")
	assert.Equal(t, Deferred, replanned().NoPlan().State, "its advice yields no plan")
	assert.Equal(t, Deferred, lookUp(replanned(), 3).State, "or a known one")

	tr := replanned()
	assert.Equal(t, StepAttempt, lookUp(tr, 2).Step)
	assert.Equal(t, StepReplan, lookUp(tr, 3).Step, "the next search starts afresh")
	assert.Equal(t, StepEscalate, tr.NoPlan().Step)
}

func TestOnlyAPersonsRetryOverridesTheRegistryAndOnlyOnce(t *testing.T) {
	for _, byPerson := range []bool{true, false} {
		tr := newTrial(Standard)
		tr.Reopen(End(Deferred, ""), byPerson)
		first, _ := tr.LookedUp(9)
		second, _ := tr.LookedUp(9)
		assert.Equal(t, !byPerson, first.Skip)
		assert.True(t, second.Skip)
	}
}
