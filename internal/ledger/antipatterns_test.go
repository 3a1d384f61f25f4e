package ledger

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/task"
)

func onDay(n int) time.Time { return newYear.AddDate(0, 0, n) }

func recordFailure(t *testing.T, l *Ledger, kind string, day int) {
	t.Helper()
	failure := task.Failure{
		TS: onDay(day), TaskID: rand.Text(), TaskType: policy.ClassCandidate, InputsHash: "inputs", Kind: kind, Slug: "initial", GoalHash: "goal", Evidence: "exit code 1",
	}
	require.NoError(t, l.Record(Record{TaskID: failure.TaskID, State: policy.Running, Rows: Rows{Failures: []task.Failure{failure}}}))
}

func TestFailuresCountBeforeAndAfterTheyAreFiled(t *testing.T) {
	l := ledgerWith(t)
	recordFailure(t, l, "stall", 0)
	assert.Equal(t, RegistryUpdate{Filed: 1}, read(l.UpdateRegistry(onDay(-90))))
	recordFailure(t, l, "stall", 2)
	recordFailure(t, l, "stall", 1)
	recordFailure(t, l, "timeout", 3)

	for _, unfiled := range []int{3, 0} {
		entries := read(l.AntiPatternsOf(policy.ClassCandidate, "goal"))
		require.Len(t, entries, 2)
		assert.Equal(t, task.AntiPattern{
			Fingerprint: policy.Fingerprint("candidate", "inputs", "stall"), TaskType: "candidate", InputsHash: "inputs", FailureKind: "stall",
			FirstSeen: onDay(0), LastSeen: onDay(2), Count: 3, SampleEvidence: "exit code 1", Approach: "initial",
		}, entries[0])
		assert.Equal(t, RegistryUpdate{Filed: unfiled}, read(l.RegistryBacklog(onDay(-90))))
		assert.Equal(t, RegistryUpdate{Filed: unfiled}, read(l.UpdateRegistry(onDay(-90))))
	}
	assert.Empty(t, read(l.AntiPatternsOf("", "goal")), "another class")
	assert.Empty(t, read(l.AntiPatternsOf(policy.ClassCandidate, "other")))
}

func TestEntriesThatAreUnseenMoveToTheArchive(t *testing.T) {
	l := ledgerWith(t)
	recordFailure(t, l, "stall", 0)
	recordFailure(t, l, "timeout", 0)
	assert.Zero(t, read(l.UpdateRegistry(onDay(0).Add(-time.Millisecond))).Archived)

	recordFailure(t, l, "timeout", 90) // seen again, and not yet filed
	assert.Equal(t, RegistryUpdate{Filed: 1, Archived: 1}, read(l.UpdateRegistry(onDay(0))))
	assert.Zero(t, read(l.UpdateRegistry(onDay(0))))

	kept, archive := read(l.AntiPatterns()), read(l.ArchivedAntiPatterns())
	require.Len(t, kept, 1)
	assert.Equal(t, 2, kept[0].Count)
	require.Len(t, archive, 1)
	var archived task.AntiPattern
	require.NoError(t, json.Unmarshal(archive[0], &archived))
	assert.Equal(t, "stall", archived.FailureKind)

	recordFailure(t, l, "stall", 91)
	assert.Equal(t, 1, read(l.AntiPatterns())[1].Count, "an archived entry starts afresh")
}

func TestForgetRemovesOneEntryFiledOrNot(t *testing.T) {
	l := ledgerWith(t)
	recordFailure(t, l, "stall", 0)
	read(l.UpdateRegistry(time.Time{}))
	recordFailure(t, l, "stall", 1)
	recordFailure(t, l, "timeout", 1)
	version := read(l.RegistryVersion())

	for _, prefix := range []string{"", "%", "_", "xyz"} {
		_, err := l.ForgetAntiPattern(prefix)
		assert.ErrorIs(t, err, ErrNotFound, prefix)
	}
	forgotten := read(l.ForgetAntiPattern(strings.ToUpper(policy.Fingerprint("candidate", "inputs", "stall")[:8])))
	assert.Equal(t, 2, forgotten.Count)
	assert.NotEqual(t, version, read(l.RegistryVersion()))

	read(l.UpdateRegistry(time.Time{}))
	kept := read(l.AntiPatterns())
	require.Len(t, kept, 1)
	assert.Equal(t, "timeout", kept[0].FailureKind)
}

func TestForgetRefusesAnAmbiguousPrefix(t *testing.T) {
	l := ledgerWith(t)
	byDigit := map[string]int{}
	for kind := "k"; ; kind += "k" {
		recordFailure(t, l, kind, 0)
		digit := policy.Fingerprint("candidate", "inputs", kind)[:1]
		if byDigit[digit]++; byDigit[digit] == 2 {
			_, err := l.ForgetAntiPattern(digit)
			assert.ErrorContains(t, err, "give more of it")
			assert.Len(t, read(l.AntiPatterns()), len(kind))
			return
		}
	}
}
