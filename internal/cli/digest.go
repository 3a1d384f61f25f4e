package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dogged/internal/task"
	"dogged/starter"
)

func (a *app) digestCommand() *cobra.Command {
	var since string
	cmd := &cobra.Command{
		Use:     "digest",
		Short:   "Sum up what happened, what needs you and what it cost",
		Example: "  dogged digest\n  dogged digest --since 7d",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&since, "since", "24h", "how far back to look: a `length` such as 8h or 7d, a date, or a time")
	return a.reads(cmd, func(_ context.Context, project *starter.Project, _ []string) error {
		start, err := parseSince(since, time.Now())
		if err != nil {
			return err
		}
		digest, err := project.Digest(start)
		if err != nil {
			return err
		}
		if a.json {
			return printJSON(a.out, digest)
		}
		text, err := digest.Text()
		for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
			if strings.HasPrefix(line, "#") {
				a.out.line("%s", a.out.bold(line))
			} else {
				a.out.line("%s", line)
			}
		}
		return err
	})
}

func parseSince(text string, now time.Time) (time.Time, error) {
	var length task.Duration
	if length.UnmarshalText([]byte(text)) == nil {
		return now.Add(-time.Duration(length)), nil
	}
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return now.AddDate(0, 0, -int(days)), nil
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, usageError("--since %q is not a length or a time: write one like 8h, 7d, 2026-03-01 or 2026-03-01T18:00:00Z", text)
}
