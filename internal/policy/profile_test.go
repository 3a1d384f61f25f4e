package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProfileTable(t *testing.T) {
	profiles := DefaultRules().Profiles
	assert.Equal(t, Limits{12, 4, 4, 4, 2}, profiles.Of("standard"))
	assert.Equal(t, Limits{20, 5, 5, 6, 3}, profiles.Of("persistent"))
	assert.Equal(t, Limits{30, 6, 6, 8, 4}, profiles.Of("exhaustive"))
}

func TestClassesPickProfiles(t *testing.T) {
	got := map[Profile][]Class{}
	for _, class := range append([]Class{""}, ClassDigest.Options()...) {
		got[class.Profile()] = append(got[class.Profile()], class)
	}
	assert.Equal(t, map[Profile][]Class{
		Standard:   {"portfolio-review", "anti-pattern-update", "learning", "cleanup", "real-surface-verification", "digest"},
		Persistent: {"", "candidate", "small-bet-pilot", "critic", "discovery"},
		Exhaustive: {"prompt-self-improvement", "anti-pattern-analysis"},
	}, got)
}

func TestStatesHavePhases(t *testing.T) {
	got := map[Phase][]State{}
	for _, state := range Queued.Options() {
		got[state.Phase()] = append(got[state.Phase()], state)
	}
	assert.Equal(t, map[Phase][]State{
		"working": {"queued", "running", "waiting-rate-limit", "retry-planned", "deferred-diminishing"},
		"parked":  {"blocked-approval", "blocked-independence", "deferred-browser-write"},
		"ended":   {"complete", "deferred", "deferred-exhausted", "rejected-diminishing", "rejected-by-user", "failed", "cancelled"},
	}, got)
}

func TestProfileInGoal(t *testing.T) {
	for goal, want := range map[string]Profile{
		"Fix it\npersistence: exhaustive":          Exhaustive,
		"Fix it\r\n Persistence:STANDARD \r\nNow":  Standard,
		"Fix the persistence: exhaustive tests":    "",
		"persistence: exhaustive tests are needed": "",
	} {
		got, err := ProfileInGoal(goal)
		require.NoError(t, err)
		assert.Equal(t, want, got, goal)
	}
	_, err := ProfileInGoal("persistence: forever")
	assert.EqualError(t, err, `unknown profile "forever": use one of standard, persistent, exhaustive`)
}

func TestStartedTasksGoFirstAndThenPriority(t *testing.T) {
	assert.Equal(t, []int{1, 2, 3, 3, 4}, []int{RankStarted, High.Rank(), Normal.Rank(), Priority("").Rank(), Low.Rank()})
}
