package lanes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/ledger"
	"dogged/internal/testkit/gittest"
	"dogged/internal/workspace"
)

func TestCleanupRotatesAndRemovesOnlyItsOwn(t *testing.T) {
	temp, outside := t.TempDir(), t.TempDir()
	ws := &workspace.Workspace{Root: t.TempDir(), Home: t.TempDir()}
	require.NoError(t, ws.Init())
	t.Setenv("TMPDIR", temp)
	l, err := ledger.Open(ws.LedgerPath())
	require.NoError(t, err)
	defer l.Close()

	gittest.Write(t, outside, gittest.Files{"Default/Preferences": "mine"})
	gittest.Write(t, temp, gittest.Files{"dogged-browser-1/Default/Preferences": "", "dogged-browser-2/notes": "mine"})
	gittest.Write(t, ws.Dir(), gittest.Files{
		"dogged.log": strings.Repeat("x", workspace.FullLogBytes+1), "data/.digest.md.partial": "", "data/draft.partial": "mine", "state/backups/mine.db": "mine",
	})
	mine := filepath.Join(outside, "Default", "Preferences")
	links := map[string]string{
		filepath.Join(temp, "dogged-browser-3"): outside, filepath.Join(BackupsDir(ws), "ledger-20000101-000000.db"): mine,
		filepath.Join(ws.DataDir(), ".state.json.partial"): mine,
	}
	for link, target := range links {
		require.NoError(t, os.Symlink(target, link))
	}
	require.NoError(t, os.Symlink(mine, ws.LogPath()+".1"))

	for day := range 4 {
		janitor := Janitor{Workspace: ws, Ledger: l, Backups: 2, Now: time.Now().AddDate(0, 0, 2*day)}
		_, err := janitor.Clean(t.Context())
		require.NoError(t, err)
		assert.Equal(t, day == 0, isFile(filepath.Join(temp, "dogged-browser-1/Default/Preferences")), "a young one may be in use")
	}
	assert.Len(t, backups(ws), 2)
	assert.False(t, ws.LogIsFull())
	assert.Len(t, gittest.Read(t, ws.Dir(), "dogged.log.1"), workspace.FullLogBytes+1)
	assert.NoFileExists(t, filepath.Join(ws.DataDir(), ".digest.md.partial"))
	assert.Equal(t, "mine", gittest.Read(t, outside, "Default/Preferences"))
	for _, path := range []string{temp + "/dogged-browser-2/notes", ws.DataDir() + "/draft.partial", BackupsDir(ws) + "/mine.db"} {
		assert.FileExists(t, path)
	}
	for link := range links {
		assert.FileExists(t, link)
	}
}
