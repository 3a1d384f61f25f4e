package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/sqlconn"
)

// ledgerOfFormat makes a ledger that has had its first migrations, claims a format, and holds one row.
func ledgerOfFormat(t *testing.T, applied, format int) string {
	path := filepath.Join(t.TempDir(), "ledger.db")
	db := sqlconn.Open(path, 1)
	defer db.Close()
	for _, name := range migrations()[:applied] {
		statements, err := migrationFiles.ReadFile(name)
		require.NoError(t, err)
		_, err = db.Exec(string(statements))
		require.NoError(t, err)
	}
	_, err := db.Exec(fmt.Sprintf("PRAGMA journal_mode = WAL; PRAGMA user_version = %d; INSERT INTO spend VALUES (0, 'scripted', 1, 2, 3, 4)", format))
	require.NoError(t, err)
	return path
}

func assertFormat(t *testing.T, path string, format int) {
	t.Helper()
	require.FileExists(t, path)
	db := sqlconn.Open(path, 1)
	defer db.Close()
	version, err := formatVersion(db)
	require.NoError(t, err)
	assert.Equal(t, format, version)
	agent, err := one(db, value[string], "SELECT agent FROM spend")
	require.NoError(t, err)
	assert.Equal(t, "scripted", agent)
}

func TestEachOlderFormatIsBackedUpAndMigrated(t *testing.T) {
	for format := 1; format < len(migrations()); format++ {
		path := ledgerOfFormat(t, format, format)

		l, err := Open(path)
		require.NoError(t, err)
		l.Close()

		assertFormat(t, path, len(migrations()))
		assertFormat(t, fmt.Sprintf("%s.format-%d.bak", path, format), format)
	}
}

func TestNoMigrationRunsWithoutABackup(t *testing.T) {
	path := ledgerOfFormat(t, 1, 1)
	require.NoError(t, os.MkdirAll(path+".format-1.bak/in-the-way", 0o700))

	_, err := Open(path)

	require.ErrorContains(t, err, "format-1.bak")
	assertFormat(t, path, 1)
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	newer := len(migrations()) + 1
	path := ledgerOfFormat(t, len(migrations()), newer)

	_, err := Open(path)

	require.ErrorContains(t, err, "upgrade Dogged")
	assertFormat(t, path, newer)
}
