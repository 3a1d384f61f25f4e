package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/starter"
)

// statusRows is how many tasks of each phase `status` lists unless it is asked for all.
const statusRows = 20

func (a *app) statusCommand() *cobra.Command {
	var everything bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "List what needs you, what is at work and what has ended",
		Example: "  dogged status\n  dogged status --json | jq '.pendingApprovals'",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().BoolVar(&everything, "all", false, fmt.Sprintf("list every task, not just the latest %d of each phase", statusRows))
	return a.reads(cmd, func(_ context.Context, project *starter.Project, _ []string) error {
		if a.json {
			state, err := project.State()
			if err != nil {
				return err
			}
			return printJSON(a.out, state)
		}
		if everything {
			return a.status(project, 0)
		}
		return a.status(project, statusRows)
	})
}

func (a *app) status(project *starter.Project, limit int) error {
	overview, err := project.Overview()
	if err != nil {
		return err
	}
	a.printCounts(overview)
	approvals, err := project.Ledger.PendingApprovals(limit)
	if err != nil {
		return err
	}
	if len(approvals) > 0 {
		a.out.heading("Needs you")
	}
	for _, approval := range approvals {
		a.out.line("%s  dogged approve|modify|reject %s", a.out.state(approval.Kind.State()), approval.ID)
		printRequest(a.out, approval)
	}
	a.printRest(overview.InPhase(policy.Parked) - len(approvals))
	for _, section := range []struct {
		title string
		phase policy.Phase
	}{{"Working", policy.Working}, {"Ended", policy.Ended}} {
		tasks, err := project.Ledger.Tasks(ledger.Filter{Phase: section.phase, Limit: limit})
		if err != nil {
			return err
		}
		a.printTasks(section.title, tasks)
		a.printRest(overview.InPhase(section.phase) - len(tasks))
	}
	a.printAgents(overview.Agents)
	if overview.WorkspaceIdle && project.Config.Current().Factory != nil {
		a.out.line("\nThe lanes have run out of work: see `dogged lanes`.")
	}
	return nil
}

func (a *app) printCounts(overview export.Overview) {
	var counts []string
	for _, count := range overview.Counts {
		counts = append(counts, fmt.Sprintf("%d %s", count.Count, a.out.state(count.State)))
	}
	if len(counts) == 0 {
		counts = []string{`No tasks yet. Try: dogged run "GOAL" --check "COMMAND"`}
	}
	a.out.line("%s", styled(strings.Join(counts, ", ")))
	if overview.Paused {
		a.out.line("%s `dogged resume` restarts it.", a.out.warn("Agent work is paused."))
	}
}

func (a *app) printRest(unlisted int) {
	if unlisted > 0 {
		a.out.note(fmt.Sprintf("  and %d more: dogged status --all", unlisted))
	}
}

func (a *app) printTasks(title string, tasks []ledger.Task) {
	if len(tasks) == 0 {
		return
	}
	a.out.heading(title)
	rows := make([][]styled, len(tasks))
	for i, t := range tasks {
		reason := t.Reason
		if t.MergedAs != "" {
			reason = "merged"
		} else if t.State == policy.Complete {
			reason = "not merged"
		}
		rows[i] = []styled{
			plain(t.ID), a.out.state(t.State), plain(fmt.Sprintf("%d/%d", t.Iterations, t.Budget)), plain(cost(t.CostUSD)),
			plain(task.Clip(t.Title, 44)), a.out.dim(task.FirstLine(reason, 60)),
		}
	}
	a.out.table(rows)
}

func cost(usd float64) string {
	if usd == 0 {
		return ""
	}
	return fmt.Sprintf("$%.2f", usd)
}

func (a *app) printAgents(agents []export.Agent) {
	if len(agents) == 0 {
		return
	}
	a.out.heading("Agents today")
	rows := make([][]styled, len(agents))
	for i, agent := range agents {
		var health styled
		if outage := agent.Outage; agent.Down {
			health = a.out.bad(fmt.Sprintf("down until %s (%s): %s", outage.Until.Local().Format(time.Stamp), outage.Trigger, task.Clip(outage.Cause, 80)))
		}
		rows[i] = []styled{plain(agent.Name), plain(english.Plural(agent.Today.Runs, "run", "")), plain(cost(agent.Today.CostUSD)), health}
	}
	a.out.table(rows)
}
