package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/poll"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/starter"
	"dogged/worker"
)

// lostAfter is how long `dispatch` waits before it asks whether its sweep is still to come.
const lostAfter = 5 * time.Second

func (a *app) dispatchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dispatch",
		Short: "Run one sweep of the lanes now, and wait for it",
		Long: "Run one sweep of the lanes now, or after the one that is running, and print each cycle.\n" +
			"With nothing running, it starts what the sweep needs, and runs none of your own tasks.",
		Example: "  dogged dispatch",
		Args:    cobra.NoArgs,
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, _ []string) error {
			d := &dispatch{app: a, project: project, cycles: []task.Cycle{}}
			d.presence = &worker.Presence{Project: project, Options: worker.Options{Mode: workspace.ModeRun, Console: a.console()}}
			return d.run(ctx)
		}),
	}
	a.jsonFlag(cmd)
	return cmd
}

// dispatch is one `dogged dispatch`.
type dispatch struct {
	*app
	project  *starter.Project
	presence *worker.Presence
	// after is the number of the last sweep that had begun before it.
	after  int64
	cycles []task.Cycle
}

func (d *dispatch) run(ctx context.Context) error {
	if err := d.project.Init(); err != nil {
		return err
	}
	wanted, err := d.project.Workspace.Follow(ctx, policy.Dispatcher)
	if err != nil {
		return err
	}
	err = d.sweep(ctx)
	_ = wanted.Close() // it would end with the process anyway
	d.presence.Leave(worker.ErrHandover)
	switch {
	case ctx.Err() != nil:
		return d.interrupted()
	case err != nil:
		return err
	case d.json:
		return printJSON(d.out, d.cycles)
	default:
		return d.explain()
	}
}

func (d *dispatch) sweep(ctx context.Context) error {
	last, err := d.project.Ledger.LastSweep()
	if d.after = last.Number; err != nil {
		return err
	}
	if err := d.presence.Do(ctx, func(s *starter.Starter, _ workspace.Mode) error { return s.TriggerSweep(ctx) }); err != nil {
		return err
	}
	keeping, stopKeeping := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(keeping)
	group.Go(func() error { return d.presence.Keep(ctx) })
	group.Go(func() error {
		defer stopKeeping()
		return d.follow(ctx)
	})
	return group.Wait()
}

func (d *dispatch) follow(ctx context.Context) error {
	asked := time.Now()
	return poll.Until(ctx, 25*time.Millisecond, func() (bool, error) {
		sweep, err := d.project.Ledger.EndedSweepAfter(d.after)
		if err = errors.Join(err, d.tellCycles()); err != nil || sweep.Number != 0 {
			return true, err
		}
		if time.Since(asked) > lostAfter {
			d.askAgainIfLost(ctx)
			asked = time.Now()
		}
		return false, nil
	})
}

// askAgainIfLost covers a sweep that was terminated. Trouble here is a host that has just died, and
// the next call finds its successor.
func (d *dispatch) askAgainIfLost(ctx context.Context) {
	_ = d.presence.Do(ctx, func(s *starter.Starter, _ workspace.Mode) error {
		if sweeping, err := s.Sweeping(ctx); err != nil || sweeping {
			return err
		}
		if sweep, err := s.Ledger.EndedSweepAfter(d.after); err != nil || sweep.Number != 0 {
			return err
		}
		return s.TriggerSweep(ctx)
	})
}

func (d *dispatch) tellCycles() error {
	cycles, err := d.project.Ledger.Cycles(d.after, export.LogRows)
	if err != nil {
		return err
	}
	for _, c := range cycles[len(d.cycles):] {
		if d.cycles = append(d.cycles, c); !d.json {
			d.out.line("%s %s %s", fmt.Sprintf("%2d %-25s", c.Lane, c.Lane.Name()), d.out.state(c.Verdict), d.out.dim(c.TaskID+": "+task.FirstLine(c.Reason, 160)))
		}
	}
	return nil
}

func (d *dispatch) explain() error {
	lanes, err := d.project.Lanes()
	if err != nil {
		return err
	}
	if len(d.cycles) == 0 {
		d.out.line("No lane had anything to do. `dogged lanes` says why.")
	}
	busy, err := d.project.Ledger.UsersBusy()
	switch {
	case !lanes.Budget.Enabled:
		d.err.note("dogged.yaml has no factory block, so the lanes that need an agent are skipped.")
	case busy:
		d.err.note("Your own tasks go first, so the lanes that need an agent are skipped.")
	}
	d.sayIfNothingRuns(d.project)
	return err
}

// interrupted stops the lanes' agents after Ctrl-C, unless another process still wants them.
func (d *dispatch) interrupted() error {
	ws := d.project.Workspace
	if ws.UpClaimed() || ws.Followed(policy.Dispatcher) {
		d.err.line("\nNo longer following. The sweep goes on.")
		return exitStatus(exitFailure)
	}
	open, err := d.project.Ledger.OpenLaneTasks()
	for _, t := range open {
		err = errors.Join(err, proc.Interrupt(ws.Artifacts(t.ID)))
	}
	if err != nil {
		return err
	}
	d.err.line("\nStopped. The same command, or `dogged up`, resumes the work.")
	return exitStatus(exitFailure)
}
