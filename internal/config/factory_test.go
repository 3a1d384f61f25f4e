package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNextRunsReadsCronAsTemporalDoes(t *testing.T) {
	now := time.Date(2027, 1, 2, 10, 20, 0, 0, time.FixedZone("", 1800))
	for cron, want := range map[string]string{
		"0 * * * *":                    "2027-01-02 10:00:00",
		"@every 6h":                    "2027-01-02 12:00:00",
		"0 0 13 * 5":                   "2027-08-13 00:00:00",
		"CRON_TZ=Asia/Tokyo 0 9 * * *": "2027-01-03 00:00:00",
	} {
		assert.Equal(t, want, Factory{Cron: cron}.NextRuns(now, 3)[0].UTC().Format(time.DateTime), cron)
	}
	assert.Empty(t, Factory{Cron: "0 0 31 2 *"}.NextRuns(now, 3))
}

func TestExampleFactoryLoads(t *testing.T) {
	c, err := Load("../../examples/factory")
	require.NoError(t, err)
	assert.Equal(t, 5, c.Lanes().TopN)
}
