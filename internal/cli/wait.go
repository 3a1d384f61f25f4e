package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dogged/internal/ledger"
	"dogged/starter"
)

func (a *app) waitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait ID...",
		Short: "Wait until tasks have ended or parked",
		Long: "Wait until each task has ended or parked, and print its state.\n\n" +
			"Exit code: 0 if all are complete, 1 if any ended otherwise or nothing is running, else 3.",
		Example: "  dogged wait $(dogged add tonight.yaml)",
		Args:    takes(cobra.MinimumNArgs(1)),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, ids []string) (err error) {
			tasks := make([]ledger.Task, len(ids))
			for i, id := range ids { // a mistyped id should not show only hours later
				if tasks[i], err = project.AwaitTask(ctx, id); err != nil {
					return err
				}
			}
			for i, id := range ids {
				if tasks[i], err = project.Follow(ctx, id, 0, nil); err != nil {
					return err
				}
				if !a.json {
					a.out.line("%s %s", tasks[i].ID, a.out.state(tasks[i].State))
				}
			}
			if a.json {
				if err := printJSON(a.out, tasks); err != nil {
					return err
				}
			}
			return statusOf(tasks)
		}),
	}
	a.jsonFlag(cmd)
	return cmd
}
