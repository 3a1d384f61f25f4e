package cli

import (
	"context"
	"fmt"
	"os"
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
)

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "See Dogged at work, with scripted agents and no key",
		Long:    "Run tasks in a scratch repository. The agents are a shell script; all else is real.",
		Example: "  dogged demo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context()) },
	}
}

func (a *app) demo(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "dogged-demo-")
	if err != nil {
		return err
	}
	repository, err := demo.Create(ctx, dir)
	if err != nil {
		return err
	}
	a.out.line("A scratch repository, with scripted agents: %s", repository)
	for _, s := range scenes {
		if err := a.play(ctx, repository, s); err != nil {
			return err
		}
	}
	a.out.heading("Look around")
	a.out.block("cd " + repository + "\ndogged show fix-slugify\ndogged merge fix-slugify")
	return nil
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
