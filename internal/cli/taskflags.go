package cli

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dogged/internal/config"
	"dogged/internal/intake"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/starter"
)

// textFlag is a flag whose value reads itself as it would from a file.
type textFlag struct {
	encoding.TextUnmarshaler
}

func (f textFlag) Set(text string) error { return f.UnmarshalText([]byte(text)) }
func (textFlag) String() string          { return "" }
func (textFlag) Type() string            { return "string" }

func taskFlags(cmd *cobra.Command, spec *task.Spec) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringArrayVar((*[]string)(&spec.Checks), "check", nil, "a shell `command` that must pass for the task to be complete; repeatable")
	f.StringVar(&spec.ID, "id", "", "the task's `id`, and the end of its branch's name (default: made from the goal)")
	f.StringVar(&spec.Metric, "metric", "", "a `command` whose last printed number scores the work")
	f.Var(textFlag{&spec.MetricDirection}, "metric-direction", "which way is better: up (default) or down")
	f.Float64Var(&spec.MetricMinDelta, "metric-min-delta", 0, "the least `gain` that counts as an improvement")
	f.Var(textFlag{&spec.Class}, "class", "the task's `class`, which picks its profile")
	f.Var(textFlag{&spec.Persistence}, "persistence", "the `profile`: standard, persistent (default) or exhaustive")
	f.Var(textFlag{&spec.Review}, "review", "auto (default), required or off")
	f.StringArrayVar((*[]string)(&spec.Protect), "protect", nil, "a `glob` that agents may not change; repeatable")
	f.StringVar(&spec.Base, "base", "", "the `commit` to start from (default: HEAD)")
	f.StringVar(&spec.Setup, "setup", "", "a `command` to run once in a new worktree")
	f.StringArrayVar((*[]string)(&spec.Copy), "copy", nil, "an untracked `file` to copy into the worktree, never committed; repeatable")
	f.StringArrayVar((*[]string)(&spec.Allow), "allow", nil, "a command `prefix` that the executor may run; repeatable")
	f.Var(textFlag{&spec.Priority}, "priority", "high, normal (default) or low")
	f.StringVar(&spec.Lock, "lock", "", "tasks with the same `name` here never run at once")
	f.StringSliceVar((*[]string)(&spec.After), "after", nil, "the `id` of a task that must complete first; repeatable")
	f.Var(textFlag{&spec.Timeout}, "timeout", "the `time` allowed for each agent run and command (default 60m)")
	f.Float64Var(&spec.MaxCostUSD, "max-cost-usd", 0, "end the task when it has cost this many `dollars`")
	routingFlags(f, &spec.Routing)
}

func routingFlags(f *pflag.FlagSet, routing *task.Routing) {
	for _, role := range policy.Executor.Options() {
		agent, fallback := routing.Of(role)
		f.StringVar(agent, fmt.Sprintf("%s-by", role), "", fmt.Sprintf("the `agent` to be the %s", role))
		f.StringVar(fallback, fmt.Sprintf("fallback-%s-by", role), "", fmt.Sprintf("the `agent` to stand in for the %s", role))
	}
	f.Var(textFlag{&routing.OnRateLimit}, "on-rate-limit", "fallback (default), wait or stop")
}

// goalOrFiles keeps an unquoted goal from becoming a task for each word.
func goalOrFiles(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("give a goal in quotes, or task files")
	}
	if len(args) > 1 && slices.ContainsFunc(args, func(arg string) bool { return !config.IsTaskFile(arg) }) {
		return fmt.Errorf("got %d arguments: put the goal in quotes, or give only .yaml and .json files", len(args))
	}
	return nil
}

// given is the tasks of a command line.
type given struct {
	listed []config.Listed
	specs  []task.Spec
}

// readTasks reads a goal or task files. Flags beat the files' fields.
func readTasks(args []string, flags task.Spec) (g given, err error) {
	for _, arg := range args {
		listed, err := readArgument(arg)
		if err != nil {
			return g, err
		}
		g.listed = append(g.listed, listed...)
	}
	if flags.ID != "" && len(g.listed) > 1 {
		return g, usageError("--id names one task, and there are %d", len(g.listed))
	}
	for _, listed := range g.listed {
		g.specs = append(g.specs, flags.Or(listed.Spec))
	}
	return g, nil
}

func readArgument(arg string) ([]config.Listed, error) {
	if config.IsTaskFile(arg) {
		listed, err := config.LoadTasks(arg)
		if err != nil && strings.Contains(arg, " ") && !isFile(arg) {
			err = fmt.Errorf("%w\nAn argument that ends in %s is a task file. If this is a goal, end it with a full stop", err, filepath.Ext(arg))
		}
		return listed, err
	}
	if arg == "-" {
		goal, err := io.ReadAll(io.LimitReader(os.Stdin, task.MaxGoalBytes+1))
		if err != nil {
			return nil, fmt.Errorf("read the goal: %w", err)
		}
		if len(goal) > task.MaxGoalBytes {
			return nil, usageError("the goal on stdin is over the limit of %d KiB", task.MaxGoalBytes>>10)
		}
		arg = string(goal)
	}
	return []config.Listed{{Spec: task.Spec{Goal: arg}}}, nil
}

func (g given) check(ctx context.Context, project *starter.Project) (intake.Batch, error) {
	batch, err := project.Check(ctx, g.specs)
	if fault, ok := errors.AsType[*intake.Error](err); ok {
		err = starter.InputError{Err: g.listed[fault.Index].Locate(fault.Err)}
	}
	return batch, err
}
