package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/workspace"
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
		Args:    cobra.ExactArgs(1),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
			if os.Getenv("DOGGED_TASK_ID") != "" {
				return errors.New("only a person can answer an approval, and this is running inside a task")
			}
			answer := task.Answer{ID: args[0], Decision: decision, By: person(), Note: note}
			if _, err := project.CheckAnswer(answer); err != nil {
				return err
			}
			return a.changeAndGoOn(ctx, project, func(s *starter.Starter) error {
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

// askInPlace puts a parked task's approval to the person at the terminal.
func (r *foreground) askInPlace(ctx context.Context, id string) (answered bool, err error) {
	r.asking <- struct{}{}
	defer func() { <-r.asking }()
	approval, err := r.project.Ledger.PendingApproval(id)
	if err == nil {
		r.err.heading("Task " + id + " needs your answer")
		printRequest(r.err, approval)
		answer := r.readAnswer(ctx, approval.ID)
		if answer.Decision == "" {
			return false, nil
		}
		err = r.presence.Do(ctx, func(s *starter.Starter, _ workspace.Mode) error {
			_, err := s.Answer(ctx, answer)
			return err
		})
	}
	if errors.Is(err, ledger.ErrNotFound) {
		r.err.note("It has been answered elsewhere.")
		return true, nil
	}
	return true, err
}

// readAnswer returns no decision for "later", the end of input and Ctrl-C.
func (r *foreground) readAnswer(ctx context.Context, approvalID string) task.Answer {
	for {
		answer := task.Answer{ID: approvalID, By: person()}
		choice, ok := r.readLine(ctx, "[a]pprove, [r]eject, [m]odify, or decide [l]ater? ")
		switch strings.ToLower(choice) {
		case "a", "approve", "y", "yes":
			answer.Decision = policy.Approve
		case "r", "reject":
			answer.Decision = policy.Reject
		case "m", "modify":
			answer.Decision = policy.Modify
			answer.Note, ok = r.readLine(ctx, "What should it do instead? ")
		case "l", "later":
			ok = false
		}
		if !ok {
			return task.Answer{}
		}
		if answer.Validate() == nil {
			return answer
		}
	}
}

var stdinLines = sync.OnceValue(func() <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(os.Stdin); scanner.Scan(); {
			lines <- strings.TrimSpace(scanner.Text())
		}
	}()
	return lines
})

func (r *foreground) readLine(ctx context.Context, question string) (string, bool) {
	fmt.Fprint(r.err, question)
	select {
	case line, ok := <-stdinLines():
		return line, ok
	case <-ctx.Done():
		return "", false
	}
}
