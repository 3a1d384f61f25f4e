package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func examplePath(t *testing.T, name string) string {
	path, err := filepath.Abs(filepath.Join("..", "..", "examples", name))
	require.NoError(t, err)
	return path
}

func TestTonightExampleIsQueued(t *testing.T) {
	r := newRig(t, "")
	assert.Equal(t, "fix-dates\nfaster-import\nindex-orders\ntidy-readme\n", r.Must("add", examplePath(t, "tonight.yaml")).Stdout)
	shown := r.Show("faster-import")
	assert.Equal(t, 30, shown.Budget)
	assert.Contains(t, shown.Reason, "fix-dates")
}
