package starter

import (
	"context"

	"dogged/internal/ledger"
)

// Revive gives an unfinished task whose workflow is gone a new one, which goes on from the ledger.
func (s *Starter) Revive(ctx context.Context, t ledger.Task) error {
	progress, err := s.progress(t.ID)
	if err != nil {
		return err
	}
	return s.start(ctx, t, Launch{Progress: progress})
}
