package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/starter"
)

func (a *app) showCommand() *cobra.Command {
	return a.reads(&cobra.Command{
		Use:     "show ID",
		Short:   "Say why a task is in its state, and all that it has done",
		Example: "  dogged show fix-dates\n  dogged show fix-dates --json | jq '.attempts'",
		Args:    takes(cobra.ExactArgs(1)),
	}, func(_ context.Context, project *starter.Project, args []string) error {
		detail, err := project.Detail(args[0])
		if err != nil {
			return err
		}
		if a.json {
			return printJSON(a.out, detail)
		}
		if detail.Phase == policy.Working && !project.Workspace.Hosted() {
			detail.Explanation = explainIdle(detail)
		}
		a.printVerdict(detail)
		if err := a.printFailing(project, detail.ID); err != nil {
			return err
		}
		a.printNext(detail.Next)
		a.printStory(detail)
		return nil
	})
}

// explainIdle explains a task whose state is only what it was when the last host stopped.
func explainIdle(d export.Detail) export.Explanation {
	why := "It cannot go on while nothing is running."
	if d.Reason != "" {
		why += " When last seen: " + d.Reason + "."
	}
	return export.Explanation{Why: why, Next: []string{"dogged up", "dogged cancel " + d.ID}}
}

// printVerdict is the head of `show`, and the end of `run`.
func (a *app) printVerdict(d export.Detail) {
	a.out.line("%s: %s", a.out.bold(d.ID), a.out.state(d.State))
	if d.PendingApproval == nil {
		a.out.block(d.Why)
	} else { // its reason is the why
		a.out.block("It needs your answer.")
		printRequest(a.out, *d.PendingApproval)
	}
	if d.Summary != "" {
		a.out.block(d.Summary)
	}
	facts := []string{fmt.Sprintf("%d of %d iterations (%s)", d.Iterations, d.Budget, d.Profile)}
	if d.CostUSD > 0 {
		facts = append(facts, cost(d.CostUSD))
	}
	if d.Commit != "" {
		facts = append(facts, "branch "+d.Branch)
	}
	a.out.note("  " + strings.Join(facts, ", "))
	a.printWarnings(d)
}

// printWarnings names what may explain a poor result, or make a good one doubtful.
func (a *app) printWarnings(d export.Detail) {
	if len(d.Attempts) > 0 {
		last := d.Attempts[len(d.Attempts)-1]
		if len(last.Undone) > 0 {
			a.out.line("  %s %s", a.out.warn("Changes undone in the last iteration (see --protect):"), strings.Join(last.Undone, ", "))
		}
		if d.Spec.Metric != "" && last.Metric == nil {
			a.out.line("  %s %s", a.out.warn("The metric gave no number in the last iteration:"), task.FirstLine(d.Spec.Metric, 200))
		}
	}
	if review := d.LastReview(); review != nil && len(review.Tests) > 0 {
		a.out.line("  %s %s", a.out.warn("Tests changed or deleted:"), strings.Join(review.Tests, ", "))
	}
	if denied := d.Denied(); len(denied) > 0 {
		a.out.line("  %s %s", a.out.warn("Denied commands (see --allow):"), strings.Join(denied, "; "))
	}
}

// printFailing shows how each failing check ended, with the last lines of its output.
func (a *app) printFailing(project *starter.Project, id string) error {
	const mostLines = 5
	failing, err := project.FailingChecks(id)
	if len(failing) > 0 {
		a.out.heading("Failing checks")
	}
	for _, check := range failing {
		a.out.line("  %s %s", task.FirstLine(check.Command, 200), a.out.bad("("+check.Ending+")"))
		lines := slices.Collect(strings.Lines(strings.TrimSpace(check.Output)))
		for _, line := range lines[max(0, len(lines)-mostLines):] {
			a.out.note("    " + task.Clip(strings.TrimRight(line, "\r\n"), 200))
		}
	}
	return err
}

func (a *app) printNext(commands []string) {
	if len(commands) > 0 {
		a.out.heading("Next")
		a.out.block(strings.Join(commands, "\n"))
	}
}

func (a *app) printStory(d export.Detail) {
	a.out.heading("Goal")
	a.out.block(task.Clip(d.Goal, 2_000))
	if len(d.Spec.Checks) > 0 {
		a.out.heading("Checks")
		a.out.block(strings.Join(d.Spec.Checks, "\n"))
	}
	if review := d.LastReview(); review != nil && len(review.Findings) > 0 {
		a.out.heading("Findings")
		for _, finding := range review.Findings {
			a.out.block(fmt.Sprintf("%s (%s): %s", finding.ID, finding.Severity, finding.Summary))
		}
	}
	a.out.heading("History")
	for _, event := range d.Events {
		a.out.line("  %s %s", a.out.dim(event.TS.Local().Format(time.Stamp)), task.FirstLine(event.Message, 400))
	}
	if len(d.Runs) > 0 {
		a.out.note("\nPrompts and logs are in " + workspace.EvidenceRef(d.ID, ""))
	}
}
