package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"dogged/internal/demo"
)

// scene is one command of the demo, and the exit code that it should end with.
type scene struct {
	caption string
	args    []string
	exit    int
}

var (
	demoFix     = []string{"run", "Make slugify pass its test", "--id", "fix-slugify", "--check", "sh test.sh", "--protect", "test.sh", "--persistence", "standard"}
	demoPublish = []string{"run", "Publish version 1.0", "--id", "publish", "--check", "test -f PUBLISHED"}

	scenes = []scene{
		{"The test fails. The agent claims success, stalls and is replanned; then a critic asks for a repair.", demoFix, 0},
		{"The fix is on the task's branch.", []string{"diff", "fix-slugify"}, 0},
		{"This agent wants to do something that cannot be undone, so its task parks.", demoPublish, exitParked},
		{"The demo answers for you.", []string{"approve", "publish"}, 0},
		{"The same command resumes the task.", demoPublish, 0},
	}
	// waitingScene leaves an approval for the dashboard.
	waitingScene = scene{"This approval is left for you.", []string{"run", "Announce version 1.0", "--id", "announce", "--check", "test -f ANNOUNCED"}, exitParked}

	factoryScenes = []scene{
		{"No task is ready, so the lanes get their turn: they find, score, criticise and pilot ideas.", []string{"dispatch"}, 0},
		{"This is what you would read in the morning.", []string{"digest"}, 0},
	}
)

func (a *app) demoCommand() *cobra.Command {
	var serve bool
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "See Dogged at work, with scripted agents and no key",
		Long:    "Run tasks and a sweep of the lanes in a scratch repository. The agents are a shell script; all else is real.",
		Example: "  dogged demo\n  dogged demo --serve",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context(), serve) },
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "afterwards, run the dashboard on the demo's repository until Ctrl-C")
	return cmd
}

func (a *app) demo(ctx context.Context, serve bool) error {
	dir, err := os.MkdirTemp("", "dogged-demo-")
	if err != nil {
		return err
	}
	repository, err := demo.Create(ctx, dir)
	if err != nil {
		return err
	}
	a.out.line("A scratch repository, with scripted agents: %s", repository)
	script := slices.Concat(scenes, factoryScenes)
	if serve {
		script = slices.Concat(scenes, []scene{waitingScene}, factoryScenes)
	}
	for _, s := range script {
		if err := a.play(ctx, repository, s); err != nil {
			return err
		}
	}
	a.out.heading("Look around")
	a.out.block("cd " + repository + "\ndogged show fix-slugify\ndogged merge fix-slugify\ndogged portfolio")
	if !serve {
		return nil
	}
	return a.play(ctx, repository, scene{caption: "Open the dashboard's link. Ctrl-C ends the demo.", args: []string{"up"}})
}

func (a *app) play(ctx context.Context, repository string, s scene) error {
	words := []string{"$ dogged"}
	for _, arg := range s.args {
		if strings.Contains(arg, " ") {
			arg = strconv.Quote(arg)
		}
		words = append(words, arg)
	}
	a.out.heading(s.caption)
	a.out.line("%s", a.out.cool(strings.Join(words, " ")))
	player := &app{out: a.out, err: a.err, scripted: true}
	err := player.execute(ctx, append([]string{"-C", repository}, s.args...))
	if code := ExitCode(err); code != s.exit {
		return fmt.Errorf("the demo's `dogged %s` exited %d, not %d: %v", s.args[0], code, s.exit, err) //nolint:errorlint // its exit code is not the demo's
	}
	return nil
}
