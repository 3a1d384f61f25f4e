package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"dogged/starter"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel ID...",
		Short:   "End a task and its agent, keeping its work",
		Example: "  dogged cancel fix-dates",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, ids []string) error {
			_, err := a.change(ctx, project, func(s *starter.Starter) (errs error) {
				for _, id := range ids {
					t, err := s.Cancel(ctx, id)
					if errs = errors.Join(errs, err); err == nil {
						a.out.line("%s %s", t.ID, a.out.state(t.State))
					}
				}
				return errs
			})
			return err
		}),
	}
}
