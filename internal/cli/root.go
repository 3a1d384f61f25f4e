// Package cli is the dogged command, with a file for each subcommand. Results go to stdout, and
// progress to stderr.
package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"os/user"
	"syscall"

	"github.com/spf13/cobra"

	"dogged/internal/proc"
	"dogged/internal/workspace"
	"dogged/starter"
	"dogged/worker"
)

// app is what all commands share.
type app struct {
	dir      string
	out, err *printer
	// json is the --json flag of whichever command runs.
	json bool
	// noAgents is the flag of `up`.
	noAgents bool
	// scripted says that the demo gives the commands, so that nobody is to be asked or advised.
	scripted bool
}

// Run runs the command line and prints its error, if any.
func Run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C does not wait

	a := &app{out: newPrinter(os.Stdout), err: newPrinter(os.Stderr)}
	err := a.execute(ctx, args)
	if _, isQuiet := errors.AsType[exitStatus](err); err != nil && !isQuiet {
		a.err.line("%s %s", a.err.bad("dogged:"), err)
	}
	return err
}

func (a *app) execute(ctx context.Context, args []string) error {
	root := a.root()
	root.SetArgs(args)
	began := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		_, err := os.Stat(a.dir)
		err = cmp.Or(err, cmd.ValidateRequiredFlags())
		began = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !began {
		return usageError("%w\nSee `%s --help`.", err, cmd.CommandPath())
	}
	return err
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "dogged",
		Short: "Keep AI agents working while you are away",
		Long: "Dogged runs each task as a durable workflow that tries hard within fixed limits, switches agent\n" +
			"when one is down, and parks whatever needs you without stopping the rest.",
		Example: `  dogged demo
  dogged run "Fix the date parser" --check "go test ./..."
  dogged add tonight.yaml && dogged up`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "work in the repository that holds this `folder`")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	cobra.EnableCommandSorting = false
	group("Do work", a.runCommand(), a.addCommand(), a.upCommand(), a.waitCommand(), a.demoCommand())
	group("See what happened", a.statusCommand(), a.showCommand(), a.logsCommand(), a.diffCommand(), a.antiPatternsCommand())
	group("Answer and steer", a.approveCommand(), a.rejectCommand(), a.modifyCommand(), a.mergeCommand(),
		a.retryCommand(), a.cancelCommand(), a.persistenceCommand(), a.pauseCommand(), a.resumeCommand())
	group("The factory", a.factoryCommands()...)
	group("Set up", a.initCommand(), a.doctorCommand(), a.envCommand(), a.mcpCommand(), a.workerCommand())
	meetMistakes(root)
	a.complete(root)
	return root
}

// action is the body of a command that works on a project.
type action func(ctx context.Context, project *starter.Project, args []string) error

func (a *app) withProject(run action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		project, err := starter.Open(cmd.Context(), a.dir)
		if err != nil {
			return err
		}
		defer project.Close()
		return suggestTask(project, args, run(cmd.Context(), project, args))
	}
}

// reads finishes a command that only reads: it takes --json, and says if nothing is running.
func (a *app) reads(cmd *cobra.Command, run action) *cobra.Command {
	a.jsonFlag(cmd)
	cmd.RunE = a.withProject(func(ctx context.Context, project *starter.Project, args []string) error {
		err := run(ctx, project, args)
		if err == nil {
			a.sayIfNothingRuns(project)
			a.sayIfDiskIsFull(project)
		}
		return err
	})
	return cmd
}

// sayIfDiskIsFull looks for itself, since a full disk may have kept the host from recording it.
func (a *app) sayIfDiskIsFull(project *starter.Project) {
	if err := proc.CheckRoom(project.Workspace.Dir(), project.Workspace.Home); err != nil {
		a.err.line("%s %s", a.err.bad("No work can go on:"), err)
	}
}

func (a *app) sayIfNothingRuns(project *starter.Project) {
	if !a.scripted && !project.Workspace.Hosted() {
		a.err.note("Nothing is running. `dogged up` starts the work.")
	}
}

func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print the result as JSON")
}

// change connects for one change. With nothing running, it hosts the workspace for the moment, and
// runs no agent.
func (a *app) change(ctx context.Context, project *starter.Project, do func(*starter.Starter) error) (workspace.Mode, error) {
	presence := &worker.Presence{Project: project, Options: worker.Options{Mode: workspace.ModeMoment}}
	defer presence.Leave(worker.ErrHandover)
	var mode workspace.Mode
	err := presence.Do(ctx, func(s *starter.Starter, hostMode workspace.Mode) error {
		mode = hostMode
		return do(s)
	})
	return mode, err
}

// changeAndGoOn is change for a command after which there is work to do.
func (a *app) changeAndGoOn(ctx context.Context, project *starter.Project, do func(*starter.Starter) error) error {
	mode, err := a.change(ctx, project, do)
	switch {
	case err != nil || mode == workspace.ModeUp:
	case mode == workspace.ModeRun:
		a.err.note("`dogged run` runs only its own tasks. `dogged up` runs them all.")
	default:
		a.sayIfNothingRuns(project)
	}
	return err
}

// person names whoever gives the command, for the logs.
func person() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "cli"
}
