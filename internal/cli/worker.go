package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dogged/starter"
	"dogged/worker"
)

func (a *app) workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "worker",
		Short: "Run agents for a workspace on another machine",
		Long: "Run agents and checks for a `dogged up` on another machine, until stopped. Run it in a clone of the\n" +
			"repository, whose dogged.yaml names the same outside Temporal service, git remote and agents.",
		Example: "  git clone git@example.com:team/app.git && cd app && dogged worker",
		Args:    cobra.NoArgs,
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, _ []string) error {
			return worker.Join(ctx, project, a.console(), func(name string) {
				cfg := project.Config.Current()
				a.out.line("%s %s, with %d slots, for %s at %s", a.out.bold("Working as"), name, cfg.Concurrency, cfg.Temporal.Namespace, cfg.Temporal.Address)
				a.out.table([][]styled{a.sandboxRow(cfg)})
			})
		}),
	}
}
