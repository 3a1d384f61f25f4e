package activities

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"dogged/internal/export"
	"dogged/internal/lanes"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/workspace"
)

// AntiPatternUpdate is lane 4: it files new failures in the registry, and archives expired entries.
func (l *Lanes) AntiPatternUpdate(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return l.routine(ctx, in, func(_ context.Context, s *laneSession) (Worked, error) {
		update, err := s.ledger.UpdateRegistry(s.Shop.Config.Current().RegistryExpiry(s.began))
		if err != nil {
			return Worked{}, err
		}
		return s.storeNote(fmt.Sprintf("failures filed: %d; entries archived: %d", update.Filed, update.Archived))
	})
}

// Cleanup is lane 8: it removes ended tasks' worktrees and temporary files, and rotates the log and
// the ledger's backups.
func (l *Lanes) Cleanup(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return l.routine(ctx, in, func(ctx context.Context, s *laneSession) (Worked, error) {
		janitor := lanes.Janitor{Workspace: l.Shop.Workspace, Ledger: l.Ledger, RemoveWorktree: l.removeWorktree, Backups: s.settings.Backups, Now: s.began}
		note, err := janitor.Clean(ctx)
		if err != nil {
			return Worked{}, err
		}
		return s.storeNote(note)
	})
}

func (l *Lanes) removeWorktree(ctx context.Context, taskID string) error {
	return l.HomeGate.WhileEnded(taskID, func() error {
		dir := l.Shop.Workspace.Worktree(taskID)
		l.Shop.Pool.Forget(dir)
		return l.Shop.Repo.RemoveWorktree(ctx, taskID, dir)
	})
}

// Digest is lane 10: it writes the digest of the last day.
func (l *Lanes) Digest(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return l.routine(ctx, in, func(_ context.Context, s *laneSession) (Worked, error) {
		news, newsErr := s.ledger.News()
		digest, readErr := export.ReadDigest(s.ledger, s.Shop.Config.Current(), s.began.Add(-export.DigestPeriod), s.began)
		page, err := digest.Markdown()
		for _, dir := range []string{s.Shop.Workspace.Artifacts(s.taskID()), s.Shop.Workspace.DataDir()} {
			if err = errors.Join(newsErr, readErr, err); err == nil {
				err = export.WriteFile(filepath.Join(dir, export.DigestFile), []byte(page))
			}
		}
		if err != nil {
			return Worked{}, err
		}
		return s.store(func(c *ledger.Change) (string, policy.Yield) {
			c.Digested = news
			return "wrote " + workspace.EvidenceRef(s.taskID(), export.DigestFile), policy.FoundSomething
		})
	})
}
