package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"dogged/internal/portfolio"
	"dogged/internal/task"
	"dogged/starter"
)

// rejectedRows is how many rejected candidates `portfolio` lists.
const rejectedRows = 10

func (a *app) portfolioCommand() *cobra.Command {
	cmd := a.reads(&cobra.Command{
		Use:     "portfolio [ID]",
		Short:   "List the factory's ideas by rank, or show one",
		Example: "  dogged portfolio\n  dogged portfolio add \"Hive scale logger\" --summary \"Charts a hive's weight.\"",
		Args:    takes(cobra.MaximumNArgs(1)),
	}, a.portfolio)
	var summary string
	add := a.steersPortfolio("add TITLE", "Add an idea of your own, to be scored, and print its id", `add "Hive scale logger"`,
		func(s *starter.Starter, title string) (*portfolio.Candidate, error) {
			return s.AddCandidate(title, summary, person())
		})
	add.Flags().StringVar(&summary, "summary", "", "who has the problem, and what would solve it")
	cmd.AddCommand(add,
		a.steersPortfolio("pin ID", "Keep a candidate in the Top-N, whatever its score", "pin hive-scale-logger-k3f2", (*starter.Starter).PinCandidate),
		a.steersPortfolio("drop ID", "Reject a candidate, so that it is not piloted or found again", "drop hive-scale-logger-k3f2",
			func(s *starter.Starter, id string) (*portfolio.Candidate, error) {
				return s.DropCandidate(id, person())
			}))
	return cmd
}

func (a *app) steersPortfolio(use, short, example string, steer func(*starter.Starter, string) (*portfolio.Candidate, error)) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  dogged portfolio " + example, Args: takes(cobra.ExactArgs(1)),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
			// Through a host, which keeps the exported state in step.
			return a.changeAndGoOn(ctx, project, func(s *starter.Starter) error {
				c, err := steer(s, args[0])
				if err == nil {
					a.out.line("%s", c.ID)
					a.err.note(c.Title + " is now: " + string(c.Status))
				}
				return err
			})
		}),
	}
}

func (a *app) portfolio(_ context.Context, project *starter.Project, args []string) error {
	candidates, err := project.Portfolio()
	switch {
	case err != nil:
		return err
	case len(args) == 1:
		return a.showCandidate(candidates, args[0])
	case a.json:
		return printJSON(a.out, candidates)
	case len(candidates) == 0:
		a.out.line("The portfolio is empty. Set factory.theme in dogged.yaml, or try: dogged portfolio add TITLE")
		return nil
	}
	unlisted := max(0, len(candidates.With(portfolio.Rejected))-rejectedRows)
	rows := [][]styled{{"RANK", "STATUS", "SCORE", "ID", "TITLE", ""}}
	for _, c := range candidates[:len(candidates)-unlisted] {
		row := []styled{"", plain(string(c.Status)), "", plain(c.ID), plain(task.Clip(c.Title, 50)), a.out.dim(marks(c))}
		if c.Rank > 0 {
			row[0] = plain(fmt.Sprint(c.Rank))
		}
		if len(c.History) > 0 {
			row[2] = plain(fmt.Sprint(c.Score))
		}
		rows = append(rows, row)
	}
	a.out.table(rows)
	if unlisted > 0 {
		a.out.note(fmt.Sprintf("  and %d more rejected: dogged portfolio --json", unlisted))
	}
	return nil
}

func marks(c *portfolio.Candidate) string {
	var marks []string
	mark := func(set bool, text string) {
		if set {
			marks = append(marks, text)
		}
	}
	mark(c.Pinned, "pinned")
	mark(c.Demoted, "demoted")
	mark(c.Validated, "validated")
	mark(c.Status == portfolio.Rejected, task.FirstLine(c.Reason, 60))
	if c.Pilot != nil {
		mark(true, strings.TrimSpace("pilot "+string(c.Pilot.State)))
	}
	return strings.Join(marks, ", ")
}

func (a *app) showCandidate(candidates portfolio.Portfolio, id string) error {
	c, err := candidates.Get(id)
	if err != nil {
		return starter.InputError{Err: err}
	}
	if a.json {
		return printJSON(a.out, c)
	}
	a.out.line("%s  %s %s", a.out.bold(c.Title), c.Status, a.out.dim(marks(c)))
	a.out.block(c.Summary)
	a.out.heading("Evidence")
	for _, evidence := range c.Evidence {
		var dead styled
		if evidence.Dead {
			dead = a.out.bad("dead link: ")
		}
		a.out.line("  %s%s", dead, evidence.Text)
	}
	a.out.heading("Scores")
	for _, score := range c.History {
		a.out.line("  %s  %g  %s", a.out.dim(score.TS.Local().Format(shortTime)), score.Score, score.Reason)
	}
	if critique := c.Critique; critique != nil {
		a.out.heading("Critic: " + critique.Verdict)
		a.out.block(strings.Join(append(critique.Findings, critique.Report), "\n"))
	}
	if pilot := c.Pilot; pilot != nil {
		a.out.heading("Pilot")
		a.out.block(strings.Join([]string{"dogged show " + pilot.TaskID, pilot.Verification, pilot.Screenshot}, "\n"))
	}
	return nil
}
