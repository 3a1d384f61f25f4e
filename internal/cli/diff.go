package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"dogged/internal/worktree"
	"dogged/starter"
)

func (a *app) diffCommand() *cobra.Command {
	var options worktree.DiffOptions
	cmd := &cobra.Command{
		Use:     "diff ID",
		Short:   "Print what a task has changed",
		Example: "  dogged diff fix-dates\n  dogged diff fix-dates --stat",
		Args:    takes(cobra.ExactArgs(1)),
	}
	cmd.Flags().BoolVar(&options.Stat, "stat", false, "print a line for each file, and no patch")
	return a.reads(cmd, func(ctx context.Context, project *starter.Project, args []string) error {
		t, err := project.Ledger.Task(args[0])
		if err != nil {
			return err
		}
		// A pipe gets the very bytes, so that `git apply` can take them.
		var patch strings.Builder
		var sink io.Writer = &patch
		if !a.json && !isTerminal(a.out.File) {
			sink = a.out
		}
		if err = project.Repo.Diff(ctx, t.ID, sink, options); errors.Is(err, worktree.ErrNoBranch) {
			a.err.note("The task has no branch: it has not started, or the branch was deleted.")
		} else if err != nil {
			return err
		}
		if a.json {
			return printJSON(a.out, struct {
				ID     string `json:"id"`
				Branch string `json:"branch"`
				Diff   string `json:"diff"`
			}{t.ID, t.Branch, patch.String()})
		}
		a.printPatch(patch.String())
		return nil
	})
}

func (a *app) printPatch(patch string) {
	for line := range strings.Lines(patch) {
		paint := plain
		switch line[0] {
		case '+':
			paint = a.out.good
		case '-':
			paint = a.out.bad
		case '@':
			paint = a.out.cool
		case 'd':
			paint = a.out.bold
		}
		a.out.line("%s", paint(strings.TrimSuffix(line, "\n")))
	}
}
