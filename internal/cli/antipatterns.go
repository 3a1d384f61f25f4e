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

// shortFingerprint is how much of a fingerprint is shown, which is enough for `forget`.
const shortFingerprint = 12

func (a *app) antiPatternsCommand() *cobra.Command {
	cmd := a.reads(&cobra.Command{
		Use:     "antipatterns",
		Short:   "List the approaches that have failed, and how often",
		Example: "  dogged antipatterns\n  dogged antipatterns forget 3fa9c2d1",
		Args:    cobra.NoArgs,
	}, a.antiPatterns)
	cmd.AddCommand(&cobra.Command{
		Use:     "forget FINGERPRINT",
		Short:   "Remove an entry, so that its approach runs again",
		Example: "  dogged antipatterns forget 3fa9c2d1",
		Args:    takes(cobra.ExactArgs(1)),
		RunE: a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
			// Through a host, which keeps the exported registry in step.
			_, err := a.change(ctx, project, func(s *starter.Starter) error {
				entry, err := s.Ledger.ForgetAntiPattern(args[0])
				if err == nil {
					a.out.line("Forgot %s: %s, %s", entry.Fingerprint[:shortFingerprint], entry.Approach, entry.FailureKind)
				}
				return err
			})
			return err
		}),
	})
	return cmd
}

func (a *app) antiPatterns(_ context.Context, project *starter.Project, _ []string) error {
	registry, err := export.ReadRegistry(project.Ledger)
	switch {
	case err != nil:
		return err
	case a.json:
		return printJSON(a.out, registry)
	case len(registry.Entries) == 0:
		a.out.line("No approach has failed yet.")
		return nil
	}
	rows := [][]styled{{"FINGERPRINT", "COUNT", "APPROACH", "FAILURE", "LAST SEEN", "EVIDENCE"}}
	for _, entry := range registry.Entries {
		count := plain(fmt.Sprint(entry.Count))
		if entry.Count >= project.Config.Current().AntiPatterns.SkipAt {
			count = a.out.warn(fmt.Sprintf("%d, skipped", entry.Count))
		}
		rows = append(rows, []styled{
			plain(entry.Fingerprint[:shortFingerprint]), count, plain(entry.Approach), plain(entry.FailureKind),
			plain(entry.LastSeen.Local().Format(time.DateOnly)), a.out.dim(task.FirstLine(entry.SampleEvidence, 80)),
		})
	}
	a.out.table(rows)
	return nil
}
