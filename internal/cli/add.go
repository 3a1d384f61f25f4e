package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"dogged/internal/config"
	"dogged/internal/intake"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/starter"
)

func (a *app) addCommand() *cobra.Command {
	var flags task.Spec
	cmd := &cobra.Command{
		Use:   "add GOAL | FILE...",
		Short: "Queue tasks and print their ids",
		Long: "Queue a task, or all those in YAML or JSON files, and print their ids, one a line.\n" +
			"If any is at fault, none is queued. The same --id with the same content is a no-op.",
		Example: `  dogged add "Fix the date parser" --check "go test ./..." --protect "*_test.go"
  dogged add tonight.yaml`,
		Args: goalOrFiles,
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
			tasks, err := readTasks(args, flags)
			if err != nil {
				return err
			}
			batch, err := tasks.check(ctx, project)
			if err != nil {
				return err
			}
			a.nameUncommitted(ctx, project, batch)
			if !a.nameKnown(project, batch) {
				a.out.line("%s", strings.Join(batch.IDs, "\n"))
				return nil
			}
			return a.changeAndGoOn(ctx, project, func(s *starter.Starter) error {
				err := s.Submit(ctx, batch, starter.Launch{})
				if err == nil {
					a.out.line("%s", strings.Join(batch.IDs, "\n"))
				}
				return err
			})
		}),
	}
	taskFlags(cmd, &flags)
	return cmd
}

// nameKnown says which tasks were added before, and reports whether the batch leaves any work to do.
func (a *app) nameKnown(project *starter.Project, batch intake.Batch) (workLeft bool) {
	if len(batch.New) == len(batch.IDs) {
		return true
	}
	for _, id := range batch.IDs {
		t, err := project.Ledger.Task(id)
		if err == nil {
			a.err.note(fmt.Sprintf("%s was added before, and is %s.", id, t.State))
		}
		workLeft = workLeft || t.Phase != policy.Ended
	}
	return workLeft
}

// nameUncommitted says which edits tasks that start from HEAD will not see.
func (a *app) nameUncommitted(ctx context.Context, project *starter.Project, batch intake.Batch) {
	if !slices.ContainsFunc(batch.New, func(t ledger.NewTask) bool { return t.Spec.Base == "" }) {
		return
	}
	paths, _ := project.Repo.Uncommitted(ctx) // a repository that cannot be read fails the task, with the reason
	paths = slices.DeleteFunc(paths, func(path string) bool { return !isLeftBehind(path, batch) })
	if len(paths) == 0 {
		return
	}
	const mostNamed = 10
	named := strings.Join(paths[:min(len(paths), mostNamed)], ", ")
	if len(paths) > mostNamed {
		named += fmt.Sprintf(" and %d more", len(paths)-mostNamed)
	}
	a.err.line("%s %s", a.err.warn("Tasks start from HEAD, without your uncommitted changes to:"), named)
}

// isLeftBehind is false for what tasks have no use for, or get anyway.
func isLeftBehind(path string, batch intake.Batch) bool {
	return path != config.FileName && slices.ContainsFunc(batch.New, func(t ledger.NewTask) bool {
		return !slices.ContainsFunc(t.Spec.Copy, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
	})
}
