package notify

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"dogged/internal/export"
	"dogged/internal/ledger"
)

// Digest is the figures of export.Digest, which is too long for a message.
type Digest struct {
	Since            time.Time           `json:"since"`
	Counts           []ledger.StateCount `json:"counts"`
	PendingApprovals int                 `json:"pending_approvals"`
	Spend            []ledger.Spend      `json:"spend"`
}

func daily(d export.Digest, now time.Time) Notification {
	var counts []string
	for _, count := range d.Counts {
		counts = append(counts, fmt.Sprintf("%d %s", count.Count, count.State))
	}
	runs, cost := 0, 0.0
	for _, spend := range d.Spend {
		runs, cost = runs+spend.Runs, cost+spend.CostUSD
	}
	n := Notification{
		Kind: Daily, TS: d.Until, key: now.Format(time.DateOnly), page: "/digest",
		Digest: &Digest{Since: d.Since, Counts: d.Counts, PendingApprovals: len(d.PendingApprovals), Spend: d.Spend},
		Next:   []string{fmt.Sprintf("dogged digest --since %.0fh", math.Ceil(now.Sub(d.Since).Hours()))},
		lines: []string{
			fmt.Sprintf("Tasks since %s: %s.", clock(d.Since, now), cmp.Or(strings.Join(counts, ", "), "none")),
			fmt.Sprintf("Approvals waiting: %d.", len(d.PendingApprovals)),
			fmt.Sprintf("Agent runs since the start of %s UTC: %d, for $%.2f.", d.Since.Format("Jan 2"), runs, cost),
		},
	}
	if d.Paused {
		n.lines = append(n.lines, "Agent work is paused.")
	}
	return n
}
