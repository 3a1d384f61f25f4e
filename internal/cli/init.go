package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"dogged/internal/agent"
	"dogged/internal/config"
	"dogged/starter"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Write a commented " + config.FileName + " for the agents on your PATH",
		Example: "  dogged init",
		Args:    cobra.NoArgs,
		RunE: a.withProject(func(_ context.Context, project *starter.Project, _ []string) error {
			path := filepath.Join(project.Workspace.Root, config.FileName)
			file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return usageError("%s exists already, and is left as it is", path)
			}
			if err != nil {
				return err
			}
			_, err = file.Write(config.Template(agent.Discover()))
			if err = errors.Join(err, file.Close()); err != nil {
				return err
			}
			a.out.line("Wrote %s. Next: dogged doctor", path)
			return nil
		}),
	}
}
