package config

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSourceFollowsTheFile(t *testing.T) {
	install(t)
	root := t.TempDir()
	path := filepath.Join(root, FileName)
	source, err := NewSource(root)
	require.NoError(t, err)
	assert.Same(t, source.Current(), source.Current())

	require.NoError(t, os.WriteFile(path, []byte("concurrency: 5"), 0o644))
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() { assert.Equal(t, 5, source.Current().Concurrency) })
	}
	readers.Wait()

	require.NoError(t, os.WriteFile(path, []byte("concurrency: five"), 0o644))
	requireFault(t, source.Err(), "dogged.yaml:1: concurrency")
	assert.Equal(t, 5, source.Current().Concurrency)
	_, err = NewSource(root)
	requireFault(t, err, "dogged.yaml:1: concurrency")

	require.NoError(t, os.Remove(path))
	assert.Equal(t, Default().Concurrency, source.Current().Concurrency)
	assert.NoError(t, source.Err())
}
