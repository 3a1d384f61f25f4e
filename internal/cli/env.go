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
			variables, err := temporalVariables(ctx, project)
			for _, variable := range variables {
				fmt.Fprintf(a.out, "export %s='%s'\n", variable[0], strings.ReplaceAll(variable[1], "'", `'\''`))
			}
			return err
		}),
	}
}

func temporalVariables(ctx context.Context, project *starter.Project) ([][2]string, error) {
	settings := project.Config.Current().Temporal
	namespace := [2]string{"TEMPORAL_NAMESPACE", settings.Namespace}
	if settings.Address != "" { // its keys are in the TEMPORAL_* settings already
		return [][2]string{{"TEMPORAL_ADDRESS", settings.Address}, namespace}, nil
	}
	if err := project.Init(); err != nil {
		return nil, err
	}
	// The port is known only once the server has one: another workspace may have the usual one.
	host, err := project.AwaitHost(ctx)
	if err != nil {
		return nil, err
	}
	return [][2]string{{"TEMPORAL_ADDRESS", host.Address}, namespace, {"TEMPORAL_GRPC_META_AUTHORIZATION", project.Authorization()}}, nil
}
