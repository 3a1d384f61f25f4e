// Package ledger keeps, in SQLite, the records that must outlive Temporal's retention. Activities
// run at least once, so every write has a key that makes repeating it harmless.
package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"sync"

	"dogged/internal/sqlconn"
)

// ErrNotFound matches the error for a task, approval or entry that the ledger does not hold.
var ErrNotFound = errors.New("not found")

// Ledger is safe for use by many goroutines and processes at once.
type Ledger struct {
	readers *sql.DB
	// durable syncs each commit to disk. quick leaves that to the next durable one, and is for what
	// describes live processes, which a power cut ends too.
	durable, quick *sql.DB
	// writing queues this process's writers, which SQLite would make sleep and poll.
	writing sync.Mutex
}

// Open opens the ledger at path, creating or migrating it as needed.
func Open(path string) (*Ledger, error) {
	file := (&url.URL{Scheme: "file", Path: path}).String() + "?_txlock=immediate&_pragma=busy_timeout(30000)"
	l := &Ledger{
		readers: sqlconn.Open(file+"&_pragma=query_only(1)&_pragma=mmap_size(268435456)", 8),
		durable: sqlconn.Open(file+"&_pragma=synchronous(FULL)", 1),
		quick:   sqlconn.Open(file+"&_pragma=synchronous(NORMAL)", 1),
	}
	if err := l.migrate(path); err != nil {
		l.Close()
		return nil, fmt.Errorf("open the ledger %s: %w", path, err)
	}
	return l, nil
}

// OpenExisting is Open for a reader, which must leave no trace in a repository that has no ledger:
// it then gets an empty one.
func OpenExisting(path string) (*Ledger, error) {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return Open(path)
	}
	memory := sqlconn.Open(":memory:", 1)
	l := &Ledger{readers: memory, durable: memory, quick: memory}
	return l, l.upgrade()
}

// OnDisk reports whether the ledger is more than OpenExisting's empty stand-in.
func (l *Ledger) OnDisk() bool { return l.readers != l.durable }

// Close closes the ledger.
func (l *Ledger) Close() {
	for _, db := range []*sql.DB{l.readers, l.quick, l.durable} {
		_ = db.Close() // all that was written is committed
	}
}

// Watcher tells whether anyone has written to the ledger.
type Watcher struct {
	conn    *sql.Conn
	version int64
}

// Watch returns a Watcher, whose first answer is that the ledger has changed.
func (l *Ledger) Watch(ctx context.Context) (*Watcher, error) {
	conn, err := l.readers.Conn(ctx)
	return &Watcher{conn: conn, version: -1}, err
}

// Changed reports whether there was a write since it was last asked.
func (w *Watcher) Changed() bool {
	last := w.version
	err := w.conn.QueryRowContext(context.Background(), "PRAGMA data_version").Scan(&w.version)
	return err != nil || w.version != last
}

// Close gives the Watcher's connection back.
func (w *Watcher) Close() { _ = w.conn.Close() }
