package server

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	temporalsql "go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/common/resolver"

	"dogged/internal/sqlconn"
)

// store is Temporal's SQLite database.
type store struct {
	pool   *sql.DB
	config *config.SQL  // leads Temporal to pool
	tables sqlplugin.DB // Temporal's view of pool
}

// storeCount tells apart the stores of one process.
var storeCount atomic.Int32

// openStore opens the database at path, making it if there is none.
func openStore(ctx context.Context, path string) (*store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createDatabase(ctx, path); err != nil {
			return nil, fmt.Errorf("create %s: %w", path, err)
		}
	}
	s, err := connect(path, "journal_mode=wal", "synchronous=full", "busy_timeout=5000",
		"temp_store=memory", "cache_size=-8000")
	if err != nil {
		return nil, err
	}
	if err := s.checkSchema(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), s.close())
	}
	return s, nil
}

// connect gives Temporal's SQLite plugin a connection of our own making. The
// plugin's would parse each statement anew and could never be closed.
func connect(path string, pragmas ...string) (*store, error) {
	// The plugin keeps a pool for each distinct config, so this one is a handle.
	// Its name is stored with the search attributes, and must not be the path.
	handle := &config.SQL{
		PluginName:        sqlite.PluginName,
		DatabaseName:      ":memory:",
		ConnectAttributes: map[string]string{"application_id": strconv.Itoa(int(storeCount.Add(1)))},
	}
	tables, err := temporalsql.NewSQLDB(sqlplugin.DbKindMain, handle,
		resolver.NewNoopResolver(), log.NewNoopLogger(), metrics.NoopMetricsHandler)
	if err != nil {
		return nil, err
	}
	shared, err := pluginPool(tables)
	if err != nil {
		return nil, err
	}
	if err := shared.Close(); err != nil {
		return nil, err
	}
	query := url.Values{"_pragma": pragmas, "_time_format": {"sqlite"}}
	// SQLite has one writer; queueing here beats retrying there.
	shared.DB = sqlconn.Open((&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String(), 1)
	return &store{pool: shared.DB, config: handle, tables: tables}, nil
}

// pluginPool reaches the pool that the plugin shares among all users of a
// config. It has no accessor, nor a way to name another driver.
func pluginPool(tables sqlplugin.DB) (*sqlx.DB, error) {
	field := reflect.ValueOf(tables).Elem().FieldByName("db")
	if !field.IsValid() || field.Type() != reflect.TypeFor[*sqlx.DB]() {
		return nil, errors.New("this version of Temporal's SQLite plugin is not supported")
	}
	return (*sqlx.DB)(field.UnsafePointer()), nil
}

// close takes the one connection first. Closing the pool alone would return while a late statement
// still had the file open.
func (s *store) close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return s.pool.Close()
	}
	return errors.Join(s.pool.Close(), conn.Close())
}
