package workflows

import (
	"go.temporal.io/sdk/workflow"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/prompt"
)

// report is the last step. A cost cap is a cap, so a task that ends on one gets no summary.
func (t *taskRun) report(ctx workflow.Context) error {
	if t.Move.Reason != policy.CostExhausted {
		call := t.newCall(prompt.Report)
		call.Brief.Outcome = t.outcome(t.Move.State, t.Move.Reason)
		result, err := ask(ctx, t, agents.Report, call, "report")
		if err != nil {
			return err
		}
		t.Report = ledger.Report(result.Value)
	}
	t.Finished = true
	return nil
}
