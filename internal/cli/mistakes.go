package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/starter"
)

// meant holds, for some commands, what other tools call them.
var meant = map[string][]string{
	"status": {"list", "ls", "ps", "tasks"},
	"up":     {"start", "serve", "dashboard"},
	"cancel": {"stop", "kill", "rm"},
	"pause":  {"stop", "down"},
}

// meetMistakes replaces cobra's errors with ones that say what to type.
func meetMistakes(root *cobra.Command) {
	root.SetGlobalNormalizationFunc(flagName)
	root.SetFlagErrorFunc(explainFlag)
	for _, cmd := range root.Commands() {
		cmd.SuggestFor = meant[cmd.Name()]
	}
}

// flagName lets a flag be spelt as its field is in a file.
func flagName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	if name == "checks" {
		return "check"
	}
	return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
}

func explainFlag(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok && bad.GetFlag().Value.Type() == "float64" {
		return fmt.Errorf("--%s takes a plain number such as 2.5, not %q", bad.GetFlag().Name, bad.GetValue())
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	typed := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed, _, _ = strings.Cut(letters, "=")
	}
	if strings.ContainsAny(typed, " \n") {
		return errors.New(`text that starts with "-" must come last, after " -- "`)
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if nearest := config.Nearest(typed, names); nearest != "" {
		return fmt.Errorf("%w: did you mean --%s?", err, nearest)
	}
	return err
}

// takes is cobra's check of the number of arguments, with an error that names them.
func takes(count cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if count(cmd, args) == nil {
			return nil
		}
		return fmt.Errorf("wrong number of arguments: use `%s %s`", cmd.Parent().CommandPath(), cmd.Use)
	}
}

// suggestTask adds to an unknown id's error the task that was most likely meant. A made id ends in
// random letters, which people leave off, or they paste its branch. Nothing acts on the guess.
func suggestTask(project *starter.Project, args []string, err error) error {
	if !errors.Is(err, ledger.ErrNotFound) {
		return err
	}
	tasks, _ := project.Ledger.Tasks(ledger.Filter{}) // with none, the error stands as it is
	ids := make([]string, len(tasks))
	for i, t := range tasks {
		ids[i] = t.ID
	}
	for _, arg := range args {
		if _, unknown := project.Ledger.Task(arg); unknown == nil || strings.Contains(arg, ":") || !strings.Contains(err.Error(), fmt.Sprintf("%q", arg)) {
			continue
		}
		typed := strings.TrimPrefix(arg, "dogged/")
		guess := config.Nearest(typed, ids)
		if i := slices.IndexFunc(ids, func(id string) bool { return strings.Contains(id, typed) }); i >= 0 {
			guess = ids[i]
		}
		if guess != "" {
			return errors.Join(err, fmt.Errorf("Did you mean %s?", guess)) //nolint:staticcheck // a line of its own
		}
	}
	return err
}
