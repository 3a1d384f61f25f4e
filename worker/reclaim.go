package worker

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/workflows"
)

// reclaim hands back the activities that the last host held when it died, which Temporal would do
// only after their heartbeats had timed out. It must come before the worker starts: until then, an
// activity that the home holds can only be a dead host's.
func (h *Host) reclaim(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, workflows.CrashTimeout)
	defer cancel()
	running, err := h.Ledger.Tasks(ledger.Filter{State: policy.Running})
	for _, t := range running {
		err = errors.Join(err, h.reclaimFrom(ctx, t.ID))
	}
	return err
}

func (h *Host) reclaimFrom(ctx context.Context, workflowID string) error {
	described, err := h.Client.DescribeWorkflowExecution(ctx, workflowID, "")
	for _, pending := range described.GetPendingActivities() {
		if pending.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED && pending.GetLastWorkerIdentity() == homeHost {
			cutOff := temporal.NewApplicationErrorWithOptions("dogged was restarted", "restarted", temporal.ApplicationErrorOptions{
				NextRetryDelay: time.Millisecond, Category: temporal.ApplicationErrorCategoryBenign,
			})
			err = h.Client.CompleteActivityByID(ctx, h.Service.Namespace, workflowID, "", pending.GetActivityId(), nil, cutOff)
		}
	}
	for _, repair := range described.GetPendingChildren() {
		err = h.reclaimFrom(ctx, repair.GetWorkflowId())
	}
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return nil
	}
	return err
}
