package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"dogged/internal/guidance"
	"dogged/internal/task"
	"dogged/starter"
)

func (a *app) promptsCommand() *cobra.Command {
	const example = "  dogged prompts\n  dogged prompts revert 3fa9c2d1"
	cmd := a.reads(&cobra.Command{
		Use: "prompts", Short: "List the prompt self-review's changes, or revert one", Example: example, Args: cobra.NoArgs,
	}, a.promptHistory)
	cmd.AddCommand(
		a.reads(&cobra.Command{
			Use: "history", Short: "List the changes, the latest first", Example: "  dogged prompts history", Args: cobra.NoArgs,
		}, a.promptHistory),
		&cobra.Command{
			Use: "revert [COMMIT]", Short: "Take a change back for good: the latest, unless you name one", Example: example,
			Args: takes(cobra.MaximumNArgs(1)), RunE: a.withProject(a.revertPrompt),
		})
	return cmd
}

func (a *app) promptHistory(ctx context.Context, project *starter.Project, _ []string) error {
	history, err := guidance.Of(project.Workspace).History(ctx)
	switch {
	case err != nil:
		return err
	case a.json:
		return printJSON(a.out, history)
	case len(history) == 0:
		a.out.line("The prompts have not been changed.")
		return nil
	}
	rows := [][]styled{{"COMMIT", "DATE", "ROLE", "", "GUIDANCE"}}
	for _, change := range history {
		status := a.out.dim("removed")
		if change.InUse {
			status = a.out.good("in use")
		} else if change.Reverted {
			status = a.out.warn("reverted")
		}
		rows = append(rows, []styled{
			plain(task.ShortCommit(change.Commit)), plain(change.TS.Local().Format(shortTime)), plain(string(change.Role)), status, plain(change.Line),
		})
	}
	a.out.table(rows)
	return nil
}

func (a *app) revertPrompt(ctx context.Context, project *starter.Project, args []string) error {
	if err := project.Init(); err != nil {
		return err
	}
	change, err := guidance.Of(project.Workspace).Revert(ctx, strings.Join(args, ""))
	if errors.Is(err, guidance.ErrNoChange) {
		return starter.InputError{Err: err}
	}
	if err == nil {
		a.out.line("Reverted %s. The %s is no longer told: %s", task.ShortCommit(change.Commit), change.Role, change.Line)
	}
	return err
}
