package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"dogged/internal/policy"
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
		Args:    takes(cobra.MinimumNArgs(1)),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, ids []string) error {
			if err := mustExist(project, ids); err != nil {
				return err
			}
			merged, err := a.mergeInOrder(ctx, project, ids)
			if merged > 0 {
				err = errors.Join(err, a.refreshExports(ctx, project))
			}
			return err
		}),
	}
}

// mergeInOrder stops at the first refusal, since later tasks may build on that one.
func (a *app) mergeInOrder(ctx context.Context, project *starter.Project, ids []string) (merged int, err error) {
	for i, id := range ids {
		if t, _ := project.Ledger.Task(id); t.State == policy.Complete && t.MergedAs == "" { // Merge explains any other
			a.err.note("Checking " + id + " on the merged result.")
		}
		commit, err := project.Merge(ctx, id)
		if err != nil {
			return i, err
		}
		a.out.line("Merged %s as %s", id, task.ShortCommit(commit))
	}
	return len(ids), nil
}
