package cli

import (
	"context"
	"regexp"

	"github.com/spf13/cobra"

	"dogged/internal/task"
	"dogged/starter"
)

// fillFlag splits SELECTOR=TEXT at the first "=" that is not within a selector's brackets.
var fillFlag = regexp.MustCompile(`(?s)^((?:\[[^\]]*\]|[^=\[])+)=(.*)$`)

func (a *app) verifyCommand() *cobra.Command {
	var expect string
	var fills, clicks []string
	cmd := &cobra.Command{
		Use:   "verify URL --expect TEXT",
		Short: "Have the next sweep check a page in a real browser",
		Long: "File a verification for lane 9, which opens the page, fills and clicks what you name, and looks\n" +
			"for the text. Anything but GET and HEAD waits for your approval. The digest has the result.",
		Example: `  dogged verify http://localhost:3000 --expect "Welcome" && dogged dispatch
  dogged verify https://example.com/contact --fill "#name=Test" --click "button" --expect "Thanks"`,
		Args: takes(cobra.ExactArgs(1)),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
			steps, err := browserSteps(fills, clicks)
			if err != nil {
				return err
			}
			var filed task.Verification
			if _, err = a.change(ctx, project, func(s *starter.Starter) (err error) {
				filed, err = s.Verify(args[0], expect, steps)
				return err
			}); err != nil {
				return err
			}
			if a.json {
				return printJSON(a.out, filed)
			}
			a.out.line("Filed verification %d for the next sweep. `dogged dispatch` runs one now.", filed.ID)
			a.sayIfNothingRuns(project)
			return nil
		}),
	}
	cmd.Flags().StringVar(&expect, "expect", "", "the `text` that the page must show")
	cmd.Flags().StringArrayVar(&fills, "fill", nil, "fill in a field first, as `SELECTOR=TEXT` (repeatable)")
	cmd.Flags().StringArrayVar(&clicks, "click", nil, "then click this CSS `selector` (repeatable)")
	_ = cmd.MarkFlagRequired("expect") // the flag exists
	a.jsonFlag(cmd)
	return cmd
}

func browserSteps(fills, clicks []string) (steps []task.BrowserStep, err error) {
	for _, fill := range fills {
		parts := fillFlag.FindStringSubmatch(fill)
		if parts == nil {
			return nil, usageError(`--fill %q is not SELECTOR=TEXT, such as "#name=Test"`, fill)
		}
		steps = append(steps, task.BrowserStep{Action: task.BrowserFill, Selector: parts[1], Value: parts[2]})
	}
	for _, selector := range clicks {
		steps = append(steps, task.BrowserStep{Action: task.BrowserClick, Selector: selector})
	}
	return steps, nil
}
