package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dogged/internal/task"
	"dogged/starter"
)

func (a *app) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "merge ID...",
		Short: "Check a complete task's work on your branch, and commit it",
		Long: "Run the task's checks on the merged result, then make one commit on your current branch, as you\n" +
			"and with your hooks. If they fail, or on a conflict or an overlap with your uncommitted edits,\n" +
			"nothing is changed.",
		Example: "  dogged merge fix-dates",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, ids []string) error {
			for _, id := range ids {
				a.err.note("Checking " + id + " on the merged result.")
				commit, err := project.Merge(ctx, id)
				if err != nil {
					return err
				}
				a.out.line("Merged %s as %s", id, task.ShortCommit(commit))
			}
			return nil
		}),
	}
}
