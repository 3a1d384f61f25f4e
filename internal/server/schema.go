package server

import (
	"context"
	"errors"
	"fmt"
	"os"

	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/schema/sqlite"
)

// schemaVersion is recorded because Temporal neither checks nor migrates a
// SQLite schema.
const schemaVersion = sqlite.Version + "/" + sqlite.VisibilityVersion

// createDatabase builds the schema under another name, so that a file at path
// is always whole. The caller holds the directory's lock.
func createDatabase(ctx context.Context, path string) error {
	draft := path + ".new"
	// A log left by a deleted database would be replayed into this one.
	for _, stale := range []string{draft, path + "-wal", path + "-shm"} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	// SQLite gives its other files the mode of this one.
	file, err := os.OpenFile(draft, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()

	s, err := connect(draft, "journal_mode=off", "synchronous=off")
	if err != nil {
		return err
	}
	if err := errors.Join(s.writeSchema(ctx), s.close(), file.Sync()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func (s *store) writeSchema(ctx context.Context) error {
	admin := s.tables.(sqlplugin.AdminDB)
	if err := sqlite.SetupSchemaOnDB(admin); err != nil {
		return err
	}
	if err := s.trimIndexes(); err != nil {
		return err
	}
	if err := s.registerCluster(ctx); err != nil {
		return err
	}
	return admin.Exec("CREATE TABLE dogged_schema AS SELECT ? AS version", schemaVersion)
}

// trimIndexes spares each change of a workflow's state a page write in each of
// some sixty visibility indexes. It keeps those that Dogged's filters use, and
// has the keywords' skip empty values. Any other filter works by a scan.
func (s *store) trimIndexes() error {
	var script string
	err := s.pool.QueryRow(`
		SELECT group_concat('DROP INDEX ' || name || ';' || iif(name GLOB 'by_keyword_[0-9]*',
			sql || ' WHERE Keyword' || substr(name, -2) || ' IS NOT NULL;', ''), '')
		FROM sqlite_schema
		WHERE type = 'index' AND tbl_name = 'executions_visibility' AND name GLOB 'by_*'
			AND name NOT IN ('by_workflow_id', 'by_status')`).Scan(&script)
	if err != nil {
		return err
	}
	_, err = s.pool.Exec(script)
	return err
}

func (s *store) checkSchema(ctx context.Context) error {
	var version string
	if err := s.pool.QueryRowContext(ctx, "SELECT version FROM dogged_schema").Scan(&version); err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if version != schemaVersion {
		return fmt.Errorf("its schema is version %s, and this Dogged needs %s: "+
			"use the Dogged that made it, or move it away: unfinished tasks go on from the ledger", version, schemaVersion)
	}
	return nil
}
