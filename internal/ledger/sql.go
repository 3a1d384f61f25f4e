package ledger

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// querier is a *sql.DB or a *sql.Tx. Statements take no context: each is short, and the driver
// pays for a goroutine to watch one.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// tx is a transaction that keeps its first error, so that a run of statements needs one check.
type tx struct {
	*sql.Tx
	err error
}

// exec runs a statement and reports whether it changed a row.
func (t *tx) exec(query string, args ...any) bool {
	if t.err != nil {
		return false
	}
	result, err := t.Exec(query, args...)
	if t.err = err; err != nil {
		return false
	}
	changed, _ := result.RowsAffected() // SQLite always knows
	return changed > 0
}

func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (l *Ledger) write(db *sql.DB, statements func(*tx)) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	begun, err := db.Begin()
	if err != nil {
		return fmt.Errorf("write to the ledger: %w", err)
	}
	defer func() { _ = begun.Rollback() }() // does nothing after a commit
	t := &tx{Tx: begun}
	if statements(t); t.err == nil {
		t.err = begun.Commit()
	}
	if t.err != nil {
		return fmt.Errorf("write to the ledger: %w", t.err)
	}
	return nil
}

// columns says where a query's columns go in a T.
type columns[T any] func(*T) []any

func value[T any](v *T) []any    { return []any{v} }
func fromJSON[T any](v *T) []any { return []any{jsonColumn[T]{v}} }

func all[T any](q querier, into columns[T], query string, args ...any) ([]T, error) {
	rows, err := q.Query(query, args...)
	if err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	defer rows.Close()
	items := []T{}
	for rows.Next() {
		var item T
		if err := rows.Scan(into(&item)...); err != nil {
			return nil, fmt.Errorf("read the ledger: %w", err)
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

func one[T any](q querier, into columns[T], query string, args ...any) (T, error) {
	var item T
	err := q.QueryRow(query, args...).Scan(into(&item)...)
	if errors.Is(err, sql.ErrNoRows) {
		return item, ErrNotFound
	}
	if err != nil {
		return item, fmt.Errorf("read the ledger: %w", err)
	}
	return item, nil
}

// oneOrZero is one for a row whose absence means the zero value.
func oneOrZero[T any](q querier, into columns[T], query string, args ...any) (T, error) {
	item, err := one(q, into, query, args...)
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return item, err
}

// jsonColumn stores a value as JSON text.
type jsonColumn[T any] struct{ v *T }

func asJSON[T any](v T) jsonColumn[T] { return jsonColumn[T]{&v} }

func (c jsonColumn[T]) Value() (driver.Value, error) {
	data, err := json.Marshal(c.v)
	return string(data), err
}

func (c jsonColumn[T]) Scan(src any) error {
	text, _ := src.(string)
	return json.Unmarshal([]byte(text), c.v)
}

// timeColumn reads Unix milliseconds, where 0 is the zero time.
type timeColumn struct{ t *time.Time }

func (c timeColumn) Scan(src any) error {
	if ms, _ := src.(int64); ms != 0 {
		*c.t = time.UnixMilli(ms).UTC()
	}
	return nil
}

// rawColumn reads stored JSON without parsing it, for rows that are only passed on.
type rawColumn struct{ raw *json.RawMessage }

func asIs(raw *json.RawMessage) []any { return []any{rawColumn{raw}} }

func (c rawColumn) Scan(src any) error {
	text, _ := src.(string)
	*c.raw = json.RawMessage(text)
	return nil
}
