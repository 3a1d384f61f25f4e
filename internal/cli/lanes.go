package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"dogged/internal/export"
	"dogged/internal/task"
	"dogged/starter"
)

const shortTime = "Jan 2 15:04"

func (a *app) lanesCommand() *cobra.Command {
	return a.reads(&cobra.Command{
		Use:     "lanes",
		Short:   "List the ten lanes, and why a sweep would skip each",
		Example: "  dogged lanes",
		Args:    cobra.NoArgs,
	}, func(_ context.Context, project *starter.Project, _ []string) error {
		lanes, err := project.Lanes()
		switch {
		case err != nil:
			return err
		case a.json:
			return printJSON(a.out, lanes)
		}
		rows := [][]styled{{"#", "LANE", "NEXT SWEEP", "LAST TASK"}}
		for _, lane := range lanes.Lanes {
			rows = append(rows, a.laneRow(lane))
		}
		a.out.table(rows)
		a.printFactory(lanes, project.Config.Current().Lanes().DiscoveryFloor)
		return nil
	})
}

func (a *app) laneRow(lane export.Lane) []styled {
	next := a.out.good("runs")
	if lane.Skip != "" {
		next = plain("skips: " + lane.Skip)
	}
	if !lane.RestingUntil.IsZero() && lane.Skip != "" {
		next += plain(" (rests until " + lane.RestingUntil.Local().Format(shortTime) + ")")
	}
	var last styled
	if t := lane.Last; t != nil {
		last = a.out.state(t.State) + a.out.dim(" "+t.Updated.Local().Format(shortTime)+" "+t.ID)
	}
	return []styled{plain(fmt.Sprint(int(lane.Lane))), plain(lane.Name), next, last}
}

func (a *app) printFactory(lanes export.Lanes, floor int) {
	a.out.line("")
	if budget := lanes.Budget; budget.Enabled {
		a.out.line("Today: %d of %d agent runs, $%.2f. Discovery floor: %d of %d.",
			budget.Used().Runs, budget.Cap.Runs, budget.Used().CostUSD, lanes.DiscoveryFloorCounter, floor)
	}
	if lanes.WorkspaceIdle {
		a.out.line("The workspace is idle: the last refill found no seed.")
	}
	if len(lanes.NextRuns) > 0 {
		a.out.line("Next sweep: %s. `dogged dispatch` runs one now.", lanes.NextRuns[0].Local().Format(time.DateTime))
	}
	if len(lanes.Learnings) > 0 {
		a.out.heading("Learnings that prompts carry")
	}
	for _, learning := range lanes.Learnings {
		a.out.line("  %s", task.FirstLine(learning, 400))
	}
}
