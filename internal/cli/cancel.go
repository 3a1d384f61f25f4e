package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dogged/starter"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel ID...",
		Short:   "End a task and its agent, keeping its work",
		Example: "  dogged cancel fix-dates",
		Args:    takes(cobra.MinimumNArgs(1)),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, ids []string) error {
			if err := mustExist(project, ids); err != nil {
				return err
			}
			_, err := a.change(ctx, project, func(s *starter.Starter) error {
				return eachTask(ids, func(id string) error {
					t, err := s.Cancel(ctx, id)
					if err == nil {
						a.out.line("%s %s", t.ID, a.out.state(t.State))
					}
					return err
				})
			})
			return err
		}),
	}
}
