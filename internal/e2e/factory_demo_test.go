package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

func TestDemoSweepsPrintsTheDigestAndServes(t *testing.T) {
	t.Parallel()
	r := rig.Bare(t, "not-a-repository")
	demo := r.Start("demo", "--serve")
	r.Until("the demo to serve", func() bool {
		require.False(t, demo.Ended(), demo.Output().Stderr)
		return strings.Contains(demo.Output().Stdout, "Dogged is up")
	})
	printed := demo.Output().Stdout
	for _, part := range []string{"`dogged approve announce:1`", "1. Slug preview page", "## Next 3 runs"} {
		assert.Contains(t, printed, part)
	}
	r.Dir = regexp.MustCompile(`scripted agents: (.+)`).FindStringSubmatch(printed)[1]
	r.Must("approve", "announce")
	r.Must("wait", "announce")
	assert.Equal(t, 0, demo.Interrupt().Code)
}
