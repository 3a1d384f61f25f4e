package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dogged/starter"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.pausedCommand(true, "pause", "Start no more agent runs until `resume`",
		"Agent work is paused. Runs that have begun go on to their end.")
}

func (a *app) resumeCommand() *cobra.Command {
	return a.pausedCommand(false, "resume", "Restart agent work after `pause`", "Agent work is resumed.")
}

func (a *app) pausedCommand(paused bool, name, short, done string) *cobra.Command {
	return &cobra.Command{
		Use:     name,
		Short:   short,
		Example: "  dogged " + name,
		Args:    cobra.NoArgs,
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, _ []string) error {
			if err := project.SetPaused(paused); err != nil {
				return err
			}
			a.out.line("%s", done)
			if !paused {
				a.sayIfNothingRuns(project)
			}
			return a.refreshExports(ctx, project)
		}),
	}
}
