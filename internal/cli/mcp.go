package cli

import (
	"context"

	"github.com/spf13/cobra"

	"dogged/internal/mcp"
	"dogged/starter"
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Let your own assistant add and read tasks",
		Long: "Serve the Model Context Protocol on stdin and stdout. An assistant can add, list, inspect and wait\n" +
			"for tasks, and read the digest. It cannot answer approvals or merge.",
		Example: `  claude mcp add dogged -- dogged mcp -C "$PWD"`,
		Args:    cobra.NoArgs,
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, _ []string) error {
			return mcp.Server{Dir: project.Workspace.Root, Version: version(), Change: a.change}.Serve(ctx)
		}),
	}
}
