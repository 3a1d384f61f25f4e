package ledger

import (
	"embed"
	"fmt"
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrations lists the files in order. The format version of a ledger is how many it has had.
func migrations() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // the pattern is sound
	return names
}

func formatVersion(q querier) (int, error) { return one(q, value[int], "PRAGMA user_version") }

func (l *Ledger) migrate(path string) error {
	if version, err := formatVersion(l.readers); err != nil || version == len(migrations()) {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	version, err := formatVersion(l.readers)
	switch latest := len(migrations()); {
	case err != nil || version == latest:
		return err
	case version > latest:
		return fmt.Errorf("it has format %d and this Dogged knows only up to %d: upgrade Dogged", version, latest)
	case version == 0:
		_, err = l.durable.Exec("PRAGMA journal_mode = WAL")
	default:
		err = l.Backup(fmt.Sprintf("%s.format-%d.bak", path, version))
	}
	if err != nil {
		return err
	}
	return l.upgrade()
}

// upgrade applies the missing migrations in one transaction, so a crash leaves the old format whole.
func (l *Ledger) upgrade() error {
	return l.write(l.durable, func(t *tx) {
		version, err := formatVersion(t)
		t.fail(err)
		names := migrations()
		for _, name := range names[version:] {
			statements, err := migrationFiles.ReadFile(name)
			t.fail(err)
			t.exec(string(statements))
		}
		t.exec(fmt.Sprintf("PRAGMA user_version = %d", len(names)))
	})
}

// Backup writes a whole and consistent copy of the ledger to path.
func (l *Ledger) Backup(path string) error {
	partial := path + ".partial"
	_ = os.Remove(partial) // left by a crash, if there at all
	l.writing.Lock()
	defer l.writing.Unlock()
	if _, err := l.durable.Exec("VACUUM INTO ?", partial); err != nil {
		return fmt.Errorf("back up the ledger to %s: %w", path, err)
	}
	return os.Rename(partial, path)
}
