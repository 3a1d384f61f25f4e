package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/starter"
)

func (a *app) approveCommand() *cobra.Command {
	return a.answerCommand(policy.Approve, "Approve what a task asks for",
		"If the request holds a command or browser steps, Dogged performs exactly those, at most once.",
		"  dogged approve fix-dates\n  dogged approve fix-dates:2 --note \"The token is in .env now\"")
}

func (a *app) rejectCommand() *cobra.Command {
	return a.answerCommand(policy.Reject, "Refuse what a task asks for, and end it",
		"The task ends as rejected-by-user, with its work kept on its branch.",
		`  dogged reject fix-dates --note "We are not publishing this"`)
}

func (a *app) modifyCommand() *cobra.Command {
	return a.answerCommand(policy.Modify, "Send a task back to work under a note",
		"Nothing that it asked for is performed.",
		`  dogged modify fix-dates --note "Write the release notes, but do not publish"`)
}

func (a *app) answerCommand(decision policy.Decision, short, effect, example string) *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:     string(decision) + " ID",
		Short:   short,
		Long:    short + ". ID is the approval's or its task's.\n" + effect,
		Example: example,
		Args:    takes(cobra.ExactArgs(1)),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
			if os.Getenv("DOGGED_TASK_ID") != "" {
				return errors.New("only a person can answer an approval, and this is running inside a task")
			}
			answer := task.Answer{ID: args[0], Decision: decision, By: person(), Note: note}
			pending, err := project.CheckAnswer(answer)
			if err != nil {
				return err
			}
			answer.ID = pending.ID // not a later one that the person has yet to see
			return a.steer(ctx, project, pending.TaskID, func(s *starter.Starter) error {
				approval, err := s.Answer(ctx, answer)
				if err == nil {
					a.out.line("Answered %s with %s:", approval.ID, a.out.bold(string(decision)))
					printRequest(a.out, approval)
				}
				return err
			})
		}),
	}
	cmd.Flags().StringVar(&note, "note", "", "`text` for the log, and for the agents' next prompts")
	return cmd
}

// printRequest shows all that an approval asks for. Its command is marked line by line, so that
// text in the reason cannot pass for it.
func printRequest(p *printer, approval task.Approval) {
	p.line("  %s %s", p.dim(string(approval.Kind)+":"), strings.Join(strings.Fields(approval.Reason), " "))
	for line := range strings.Lines(approval.Command) {
		p.line("  %s %s", p.dim("$"), p.bold(strings.TrimSuffix(line, "\n")))
	}
	for _, step := range approval.Browser {
		p.line("  %s %s", p.dim("browser:"), p.bold(step.String()))
	}
}
