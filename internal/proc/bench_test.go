package proc

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkWarmRun(b *testing.B) {
	pool, root := NewPool(), b.TempDir()
	defer pool.Close()
	for i := 0; b.Loop(); i++ {
		spec := Spec{Dir: filepath.Join(root, strconv.Itoa(i)), Argv: []string{"sh", "-c", "true"}, Env: []string{"PATH=/usr/bin:/bin"}}
		exit, err := pool.Run(b.Context(), spec)
		require.NoError(b, err)
		require.Equal(b, Exited, exit.Ending)
	}
}
