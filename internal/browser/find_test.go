package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFind(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for _, name := range []string{"google-chrome", "mine"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o700))
	}
	for configured, want := range map[string]string{"": "google-chrome", "mine": "mine", filepath.Join(dir, "mine"): "mine"} {
		path, err := Find(configured)
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(dir, want), path)
	}
	_, err := Find("misspelt")
	require.ErrorIs(t, err, ErrNoBrowser)
	require.ErrorContains(t, err, "misspelt")
}
