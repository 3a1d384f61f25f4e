// Package sqlconn opens SQLite with a statement cache, for the ledger and the embedded Temporal server.
package sqlconn

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"modernc.org/sqlite"
)

// maxStatements bounds the cache. Filters and batch inserts make new statements without end.
const maxStatements = 256

// Open returns a pool of at most size connections to a data source.
func Open(source string, size int) *sql.DB {
	db := sql.OpenDB(connector(source))
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	return db
}

type connector string

func (connector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(string(c))
	if err != nil {
		return nil, err
	}
	return &cachingConn{Conn: conn, statements: map[string]statement{}}, nil
}

// cachingConn parses each statement once, which costs more than running it.
// It lets a statement finish when its context ends, since an interrupt would
// cost the connection and its caches.
//
// A statement serves one result at a time. Read each to its end before sending the next.
type cachingConn struct {
	driver.Conn
	statements map[string]statement
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	prepared, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return prepared.ExecContext(context.WithoutCancel(ctx), args)
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	prepared, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return prepared.QueryContext(context.WithoutCancel(ctx), args)
}

// ResetSession runs between uses of the connection, when no result is open.
func (c *cachingConn) ResetSession(context.Context) error {
	if len(c.statements) < maxStatements {
		return nil
	}
	return c.forget()
}

// IsValid, with ResetSession, has database/sql keep the connection after it
// rolls back a cancelled transaction.
func (c *cachingConn) IsValid() bool { return true }

func (c *cachingConn) Close() error { return errors.Join(c.forget(), c.Conn.Close()) }

func (c *cachingConn) statement(query string) (statement, error) {
	if prepared, ok := c.statements[query]; ok {
		return prepared, nil
	}
	prepared, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.statements[query] = prepared.(statement)
	return c.statements[query], nil
}

func (c *cachingConn) forget() error {
	var err error
	for _, prepared := range c.statements {
		err = errors.Join(err, prepared.Close())
	}
	clear(c.statements)
	return err
}
