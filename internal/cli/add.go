package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"dogged/internal/intake"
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
			"If any is at fault, none is queued. The same --id with the same content is a no-op.\n" +
			"A goal of - is read from stdin.",
		Example: `  dogged add "Fix the date parser" --check "go test ./..." --protect "*_test.go"
  dogged add - --check "make test" < plan.md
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
			a.nameSurprises(ctx, project, batch)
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
