package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"dogged/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check git, the config, the sandbox and each agent",
		Long: "Check git, the config, the sandbox and each agent, and say how to mend each fault.\n" +
			"Each agent gets one tiny real call.",
		Example: "  dogged doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Examine(cmd.Context(), a.dir)
			if !a.json {
				a.printFindings(findings)
			} else if err := printJSON(a.out, findings); err != nil {
				return err
			}
			switch fault := slices.IndexFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Fault }); {
			case fault < 0:
				return nil
			case findings[fault].Subject == doctor.SubjectConfig:
				return exitStatus(exitUsage)
			default:
				return exitStatus(exitFailure)
			}
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) printFindings(findings []doctor.Finding) {
	var rows [][]styled
	for _, f := range findings {
		paint := a.out.good
		switch f.Status {
		case doctor.Warning:
			paint = a.out.warn
		case doctor.Fault:
			paint = a.out.bad
		}
		rows = append(rows, []styled{paint(string(f.Status)), plain(f.Subject), plain(f.Detail)})
		if f.Fix != "" {
			rows = append(rows, []styled{"", "", plain("Fix: " + f.Fix)})
		}
	}
	a.out.table(rows)
}
