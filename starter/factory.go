package starter

import (
	"time"

	"dogged/internal/export"
	"dogged/internal/portfolio"
)

// Portfolio returns every candidate: the Top-N, the new, the watchlist, and the rejected.
func (p *Project) Portfolio() (portfolio.Portfolio, error) { return p.Ledger.Portfolio() }

// Lanes returns what a sweep would do now, and when the next ones start.
func (p *Project) Lanes() (export.Lanes, error) {
	if p.Ledger.OnDisk() { // worktrees are found by the workspace's id
		if err := p.Init(); err != nil {
			return export.Lanes{}, err
		}
	}
	return export.ReadLanes(p.Workspace, p.Ledger, p.Config.Current(), time.Now().UTC())
}

// Digest returns what has happened since a time, and what waits for a person.
func (p *Project) Digest(since time.Time) (export.Digest, error) {
	return export.ReadDigest(p.Ledger, p.Config.Current(), since, time.Now())
}
