package ledger

// Totals are sums over all tasks.
type Totals struct {
	Iterations       int
	PendingApprovals int
}

// Totals adds up the whole ledger.
func (l *Ledger) Totals() (Totals, error) {
	return one(l.readers, func(t *Totals) []any { return []any{&t.Iterations, &t.PendingApprovals} },
		"SELECT coalesce(sum(iterations), 0), (SELECT count(*) FROM pending_approvals) FROM tasks")
}
