package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"dogged/starter"
)

func (a *app) envCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "env",
		Short: "Print the export lines that the temporal CLI needs",
		Long: "Print the export lines with which the temporal CLI reaches this workspace. They hold its secret:\n" +
			"whoever has that can run commands as you.",
		Example: "  eval \"$(dogged env)\"\n  temporal workflow list",
		Args:    cobra.NoArgs,
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, _ []string) error {
			if err := project.Init(); err != nil {
				return err
			}
			// The port is known only once the server has one: another workspace may have the usual one.
			host, err := project.AwaitHost(ctx)
			if err != nil {
				return err
			}
			for _, variable := range [][2]string{
				{"TEMPORAL_ADDRESS", host.Address},
				{"TEMPORAL_NAMESPACE", project.Config.Current().Temporal.Namespace},
				{"TEMPORAL_GRPC_META_AUTHORIZATION", project.Authorization()},
			} {
				fmt.Fprintf(a.out, "export %s='%s'\n", variable[0], strings.ReplaceAll(variable[1], "'", `'\''`))
			}
			return nil
		}),
	}
}
