package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dogged/internal/evidence"
	"dogged/starter"
)

// logTail is how much of each log `logs` prints unless it is asked for all.
const logTail = 64 << 10

func (a *app) logsCommand() *cobra.Command {
	var follow, full bool
	cmd := &cobra.Command{
		Use:     "logs ID",
		Short:   "Print what a task's agents and checks have said",
		Example: "  dogged logs fix-dates\n  dogged logs fix-dates -f",
		Args:    takes(cobra.ExactArgs(1)),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the task ends or parks")
	cmd.Flags().BoolVar(&full, "full", false, "print each log whole, not just its last 64 KiB")
	return a.reads(cmd, func(ctx context.Context, project *starter.Project, args []string) error {
		p := &logPrinter{app: a, full: full, printed: map[string]int64{}}
		for {
			t, err := project.Ledger.Task(args[0])
			if err != nil {
				return err
			}
			last := !follow || starter.Rests(t) || !project.Workspace.Hosted()
			if err := p.printNew(project.Workspace.Artifacts(t.ID), last); err != nil || last {
				return err
			}
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(200 * time.Millisecond):
			}
		}
	})
}

// logPrinter prints what has been added to a task's logs since it last looked.
type logPrinter struct {
	*app
	full    bool
	printed map[string]int64
	current string
}

func (p *logPrinter) printNew(artifacts string, last bool) error {
	logs, err := evidence.List(artifacts)
	if err != nil {
		return err
	}
	for _, log := range logs {
		from, seen := p.printed[log.Name]
		if from > log.Size { // the run was cut short, and has begun again
			from = 0
		}
		if !seen && !p.full {
			from = log.TailStart(logTail)
		}
		if from == log.Size {
			continue
		}
		to := log.Size
		if !last && time.Since(log.Modified) < time.Second {
			to = max(from, log.LastLineEnd())
		}
		if err := p.print(log, from, to); err != nil {
			return err
		}
		p.printed[log.Name] = to
	}
	if last && len(p.printed) == 0 {
		p.err.note("Nothing has been logged.")
	}
	return nil
}

func (p *logPrinter) print(log evidence.Log, from, to int64) error {
	if p.json {
		var text strings.Builder
		if err := log.Copy(&text, from, to); err != nil {
			return err
		}
		return printJSON(p.out, struct {
			evidence.Log
			Offset int64  `json:"offset"`
			Text   string `json:"text"`
		}{log, from, text.String()})
	}
	if p.current != log.Name {
		p.current = log.Name
		p.out.line("%s", p.out.cool("── "+log.Name))
		if _, seen := p.printed[log.Name]; !seen && from > 0 {
			p.out.note(fmt.Sprintf("(%d KiB left out: see --full)", from>>10))
		}
	}
	return log.Copy(p.out, from, to)
}
