package activities

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"dogged/internal/lanes"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// Verification is lane 9: it opens each page that its task has taken. The first that wants to write
// parks the task, once the others are done; any more such go back, for a task of their own.
func (l *Lanes) Verification(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return l.routine(ctx, in, func(ctx context.Context, s *laneSession) (Worked, error) {
		taken, err := s.ledger.VerificationsOf(s.taskID())
		if err != nil {
			return Worked{}, err
		}
		var request *task.Request
		var results []string
		for _, v := range taken {
			if v, err = s.verify(ctx, v, in.Decision); err != nil {
				return Worked{}, err
			}
			if v.Status == task.VerificationDeferred && request != nil {
				v.Status, v.TaskID, v.Deferred = task.VerificationPending, "", nil
			} else if v.Status == task.VerificationDeferred {
				request = &v.Deferred.Request
			}
			if err := s.putVerification(v); err != nil {
				return Worked{}, err
			}
			results = append(results, fmt.Sprintf("%s %s: %s", v.Subject(), v.Status, v.Detail))
		}
		if request != nil {
			return Worked{Request: request}, nil
		}
		return s.storeNote(strings.Join(results, "; "))
	})
}

// verify takes a verification one step on.
func (s *laneSession) verify(ctx context.Context, v task.Verification, decision policy.Decision) (task.Verification, error) {
	verifier := lanes.Verifier{Repo: s.Shop.Repo, Browser: s.Shop.Config.Current().Browser, OutDir: s.path(fmt.Sprintf("page-%d", v.ID))}
	switch {
	case v.Status == task.VerificationPending:
		v = verifier.Look(ctx, v)
	case v.Status != task.VerificationDeferred: // an earlier try finished it
	case decision == policy.Modify:
		v.Status, v.Deferred = v.Deferred.Without, nil
	case decision == policy.Approve:
		// The folder is the mark that the writes were begun.
		switch err := errors.Join(os.MkdirAll(s.path(""), 0o700), os.Mkdir(verifier.OutDir, 0o700)); {
		case errors.Is(err, fs.ErrExist):
			v.Deferred.Request = v.Deferred.Unsure()
		case err != nil:
			return v, err
		default:
			v = verifier.Perform(ctx, v)
		}
	}
	return v, context.Cause(ctx)
}

func (s *laneSession) putVerification(v task.Verification) error {
	v.TS = time.Now().UTC()
	_, err := s.ledger.ChangeFactory("", func(c *ledger.Change) (string, error) {
		c.PutVerification(&v)
		for _, candidate := range c.Portfolio {
			if pilot := candidate.Pilot; pilot != nil && pilot.TaskID == v.PilotID {
				pilot.Verification, pilot.Screenshot = fmt.Sprintf("verification %s: %s", v.Status, v.Detail), v.Screenshot
			}
		}
		return "", nil
	})
	return err
}
