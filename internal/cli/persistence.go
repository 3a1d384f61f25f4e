package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dogged/internal/task"
	"dogged/starter"
)

func (a *app) persistenceCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "persistence ID PROFILE",
		Short:   "Change how hard a task tries: standard, persistent or exhaustive",
		Example: "  dogged persistence fix-dates exhaustive",
		Args:    takes(cobra.ExactArgs(2)),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
			override := task.Override{By: person()}
			if err := override.Profile.UnmarshalText([]byte(args[1])); err != nil {
				return starter.InputError{Err: err}
			}
			if err := mustExist(project, args[:1]); err != nil {
				return err
			}
			return a.steer(ctx, project, args[0], func(s *starter.Starter) error {
				err := s.Override(ctx, args[0], override)
				if err == nil {
					a.out.line("%s is now %s", args[0], override.Profile)
				}
				return err
			})
		}),
	}
}
