package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dogged/internal/agent"
	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/starter"
)

// complete teaches the shell the arguments and flag values of every command.
func (a *app) complete(root *cobra.Command) {
	addShellCommands(root)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	arguments, flags := a.argumentCompletions(), a.flagCompletions()
	var attach func(*cobra.Command)
	attach = func(cmd *cobra.Command) {
		if complete, ok := arguments[strings.TrimPrefix(cmd.CommandPath(), root.Name()+" ")]; ok {
			cmd.ValidArgsFunction = complete
		}
		register := func(flag *pflag.Flag) {
			if complete, ok := flags[flag.Name]; ok {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // the flag exists, and is met once
			}
		}
		cmd.Flags().VisitAll(register)
		cmd.PersistentFlags().VisitAll(register)
		for _, sub := range cmd.Commands() {
			attach(sub)
		}
	}
	attach(root)
}

// addShellCommands adds cobra's own commands, which come without examples.
func addShellCommands(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for path, example := range map[string]string{
		"help":                  "  dogged help add",
		"completion":            "  source <(dogged completion bash)\n  dogged completion zsh --help",
		"completion bash":       "  source <(dogged completion bash)",
		"completion zsh":        "  source <(dogged completion zsh)",
		"completion fish":       "  dogged completion fish | source",
		"completion powershell": "  dogged completion powershell | Out-String | Invoke-Expression",
	} {
		cmd, _, _ := root.Find(strings.Fields(path)) // they have just been added
		cmd.Example = example
	}
}

func (a *app) argumentCompletions() map[string]cobra.CompletionFunc {
	anyTask := a.suggest(tasksThat(func(ledger.Task) bool { return true }))
	unfinished := a.suggest(tasksThat(func(t ledger.Task) bool { return t.Phase != policy.Ended }))
	parked := a.suggest(tasksThat(func(t ledger.Task) bool { return t.Phase == policy.Parked }))
	mergeable := a.suggest(tasksThat(func(t ledger.Task) bool { return t.State == policy.Complete && t.MergedAs == "" }))
	reopenable := a.suggest(tasksThat(func(t ledger.Task) bool { return t.Phase == policy.Ended && t.MergedAs == "" }))
	taskFiles := cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
	return map[string]cobra.CompletionFunc{
		"run": taskFiles, "add": taskFiles,
		"show": inOrder(anyTask), "logs": inOrder(anyTask), "diff": inOrder(anyTask),
		"approve": inOrder(parked), "reject": inOrder(parked), "modify": inOrder(parked),
		"wait": unfinished, "retry": reopenable, "cancel": unfinished, "merge": mergeable,
		"persistence":         inOrder(unfinished, choices(policy.Standard.Options())),
		"antipatterns forget": inOrder(a.suggest(fingerprints)),
		"portfolio pin":       inOrder(a.suggest(candidates)),
		"portfolio drop":      inOrder(a.suggest(candidates)),
	}
}

func (a *app) flagCompletions() map[string]cobra.CompletionFunc {
	flags := map[string]cobra.CompletionFunc{
		"directory":        cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		"copy":             cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		"protect":          cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		"after":            a.suggest(tasksThat(func(ledger.Task) bool { return true })),
		"class":            choices(policy.ClassCandidate.Options()),
		"metric-direction": choices(policy.Up.Options()),
		"on-rate-limit":    choices(policy.Wait.Options()),
		"persistence":      choices(policy.Standard.Options()),
		"priority":         choices(policy.Normal.Options()),
		"review":           choices(policy.ReviewAuto.Options()),
	}
	for _, role := range policy.Executor.Options() {
		flags[string(role)+"-by"] = a.suggest(agents)
		flags["fallback-"+string(role)+"-by"] = a.suggest(agents)
	}
	return flags
}

// inOrder completes each argument in its own way, and none beyond them.
func inOrder(positions ...cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= len(positions) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return positions[len(args)](cmd, args, typed)
	}
}

func choices[T ~string](options []T) cobra.CompletionFunc {
	var words []cobra.Completion
	for _, option := range options {
		words = append(words, string(option))
	}
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// suggestion is a word to complete, and what the shell may show beside it.
type suggestion struct{ word, hint string }

// suggest completes from the workspace. Where it cannot be read, the command itself will say why.
func (a *app) suggest(source func(*starter.Project) ([]suggestion, error)) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		project, err := starter.Open(cmd.Context(), a.dir)
		if err != nil {
			return nil, directive
		}
		defer project.Close()
		suggestions, _ := source(project)
		var words []cobra.Completion
		for _, s := range suggestions {
			if strings.HasPrefix(s.word, typed) && !slices.Contains(args, s.word) {
				words = append(words, cobra.CompletionWithDesc(s.word, task.Visible(strings.Join(strings.Fields(s.hint), " "))))
			}
		}
		return words, directive
	}
}

func tasksThat(fits func(ledger.Task) bool) func(*starter.Project) ([]suggestion, error) {
	return func(project *starter.Project) (found []suggestion, _ error) {
		tasks, err := project.Ledger.Tasks(ledger.Filter{})
		for _, t := range tasks {
			if fits(t) {
				found = append(found, suggestion{t.ID, string(t.State) + ": " + t.Title})
			}
		}
		return found, err
	}
}

// agents are those of the config, and the CLIs that need no entry there.
func agents(project *starter.Project) (found []suggestion, _ error) {
	declared := project.Config.Current().Agents
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		found = append(found, suggestion{name, string(declared[name].Kind)})
	}
	for _, kind := range agent.CLIKinds() {
		if _, taken := declared[string(kind)]; !taken {
			found = append(found, suggestion{string(kind), "not configured"})
		}
	}
	return found, nil
}

func fingerprints(project *starter.Project) (found []suggestion, _ error) {
	registry, err := export.ReadRegistry(project.Ledger)
	for _, entry := range registry.Entries {
		found = append(found, suggestion{entry.Fingerprint[:shortFingerprint], entry.Approach + ": " + entry.FailureKind})
	}
	return found, err
}

func candidates(project *starter.Project) (found []suggestion, _ error) {
	all, err := project.Portfolio()
	for _, candidate := range all {
		found = append(found, suggestion{candidate.ID, candidate.Title})
	}
	return found, err
}
