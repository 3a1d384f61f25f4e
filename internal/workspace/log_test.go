package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
)

func TestTheLogStaysBoundedWhereNoLaneRuns(t *testing.T) {
	w := initAt(t, t.TempDir(), "a")
	for range 2 {
		require.NoError(t, w.AppendLog(make([]byte, FullLogBytes+1)))
		assert.True(t, w.LogIsFull())
	}
	require.NoError(t, w.AppendLog([]byte("the latest")))
	assert.Equal(t, "the latest", gittest.Read(t, w.Dir(), "dogged.log"))
	assert.Len(t, gittest.Read(t, w.Dir(), "dogged.log.1"), 2*(FullLogBytes+1))
}
