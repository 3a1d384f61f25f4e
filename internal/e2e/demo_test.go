package e2e

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

func TestDemoLeavesTheFixOnItsBranch(t *testing.T) {
	t.Parallel()
	r := rig.Bare(t, "not-a-repository")
	result := r.Must("demo")
	for _, seen := range []string{"replan-triggered", "replanned as AP-02", "repair in iteration 6: validation-passed", "needs approval"} {
		assert.Contains(t, result.Stderr, seen)
	}

	r.Dir = regexp.MustCompile(`scripted agents: (.+)`).FindStringSubmatch(result.Stdout)[1]
	require.Equal(t, 1, r.Shell("sh test.sh").Code, "the test really fails on main")
	assert.Equal(t, "1.0", gittest.Git(t, r.Dir, "show", "dogged/publish:PUBLISHED"))
	r.Must("merge", "fix-slugify")
	assert.Equal(t, 0, r.Shell("sh test.sh").Code)
}
