package config

import (
	"time"

	"github.com/robfig/cron/v3"

	"dogged/internal/policy"
)

// Lanes returns the factory block or, for the lanes that run without one, its defaults.
func (c *Config) Lanes() Factory {
	if c.Factory == nil {
		return DefaultFactory()
	}
	return *c.Factory
}

// SweepRules returns the numbers that steer the dispatcher.
func (f Factory) SweepRules() policy.SweepRules {
	return policy.SweepRules{Floor: f.DiscoveryFloor, Cycles: f.MaxCycles, ParkedPilots: f.MaxParkedPilots, ReviewAfter: f.PromptReviewAfter}
}

// RestLengths returns Rests as policy takes them.
func (f Factory) RestLengths() []time.Duration {
	lengths := make([]time.Duration, len(f.Rests))
	for i, rest := range f.Rests {
		lengths[i] = time.Duration(rest)
	}
	return lengths
}

// NextRuns returns when Temporal will next start sweeps. It needs no server, so it reads the cron
// expression as Temporal does.
func (f Factory) NextRuns(after time.Time, n int) []time.Time {
	schedule, _ := cron.ParseStandard(f.Cron) // it was validated
	switch s := schedule.(type) {
	case cron.ConstantDelaySchedule: // Temporal counts intervals from the epoch
		after = time.Unix(after.Unix()-after.Unix()%int64(s.Delay.Seconds()), 0)
	case *cron.SpecSchedule: // and wants both the day of the month and of the week to match
		const bothMustMatch = 1 << 63
		s.Dom |= bothMustMatch
	}
	runs := []time.Time{}
	for range n {
		if after = schedule.Next(after.UTC()); after.IsZero() {
			break
		}
		runs = append(runs, after)
	}
	return runs
}

// RegistryExpiry returns the time before which an anti-pattern was last seen if it is to be archived.
func (c *Config) RegistryExpiry(now time.Time) time.Time {
	return now.AddDate(0, 0, -c.AntiPatterns.ArchiveAfterDays)
}
