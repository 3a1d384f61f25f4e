package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/starter"
)

func (a *app) retryCommand() *cobra.Command {
	var retry starter.Retry
	var allFailed bool
	cmd := &cobra.Command{
		Use:   "retry ID... | --failed",
		Short: "Reopen a task at the step where it stopped",
		Long: "Reopen a task that has ended, at the step where it stopped, with its work and lessons kept, and a\n" +
			"fresh budget if it had none left. A complete task that is not merged reopens on the current base.",
		Example: `  dogged retry fix-dates --note "The fixtures are in testdata/"
  dogged retry fix-dates --reporter-by claude
  dogged retry --failed`,
		Args: func(_ *cobra.Command, ids []string) error {
			if allFailed == (len(ids) > 0) {
				return errors.New("give either task ids or --failed")
			}
			return nil
		},
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, ids []string) error {
			if err := mustExist(project, ids); err != nil {
				return err
			}
			if allFailed {
				failed, err := project.Ledger.Tasks(ledger.Filter{State: policy.Failed})
				if err != nil {
					return err
				}
				if len(failed) == 0 {
					a.err.note("No task has failed.")
					return nil
				}
				for _, t := range slices.Backward(failed) {
					ids = append(ids, t.ID)
				}
			}
			retry.By = person()
			return a.changeAndGoOn(ctx, project, func(s *starter.Starter) error {
				return eachTask(ids, func(id string) error {
					err := s.Retry(ctx, id, retry)
					if err == nil {
						a.out.line("%s", id)
					}
					return err
				})
			})
		}),
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVar(&retry.Note, "note", "", "`text` for the agents' next prompts")
	cmd.Flags().BoolVar(&allFailed, "failed", false, "reopen every task that is failed")
	routingFlags(cmd.Flags(), &retry.Routing)
	return cmd
}
