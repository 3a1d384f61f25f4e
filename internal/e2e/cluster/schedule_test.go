//go:build integration

package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
	"dogged/workflows"
)

// The stock server, unlike the embedded one, runs schedules in its worker service.
func TestTheScheduleAndSearchAttributesAreSetUp(t *testing.T) {
	f := newFleet(t, rig.Fixes, 1)
	f.Up()
	f.Until("the schedule to exist", func() bool {
		return f.service.temporal("schedule", "trigger", "--schedule-id=fallback-dispatcher").Code == 0
	})
	f.Until("a sweep to run a lane", func() bool { return len(f.Status().FallbackLog) > 0 })
	f.Must("dispatch")

	attributes := f.service.temporal("operator", "search-attribute", "list")
	require.Zero(t, attributes.Code, attributes.Stderr)
	for _, keyword := range workflows.Keywords() {
		assert.Contains(t, attributes.Stdout, keyword)
	}
}
