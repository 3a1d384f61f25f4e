package workbench

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/worktree"
)

const (
	// comparedBytes is how much of the end of a failing check's output tells one failure from another.
	comparedBytes = 256 << 10
	// mostExcerpts is how many failing checks keep their output for the prompt.
	mostExcerpts = 4
)

// Measurement is what the checks and the metric made of a checkpoint.
type Measurement struct {
	Checkpoint policy.Checkpoint  `json:"checkpoint"`
	Failing    []task.CheckResult `json:"failing,omitempty"`
}

// Measure runs every check and then the metric on the worktree, which is at the given snapshot,
// with their logs in dir. It removes what they leave behind.
func (b *Bench) Measure(ctx context.Context, dir string, at worktree.Snapshot) (Measurement, error) {
	m := Measurement{Checkpoint: policy.Checkpoint{Commit: at.Commit, Tree: at.Tree}}
	if len(b.Spec.Checks) == 0 && b.Spec.Metric == "" {
		return m, nil
	}
	err := b.check(ctx, dir, &m)
	if err == nil && b.Spec.Metric != "" {
		m.Checkpoint.Score, err = b.score(ctx, filepath.Join(dir, "metric"))
	}
	if err != nil {
		return m, err
	}
	return m, b.Tidy(ctx)
}

func (b *Bench) check(ctx context.Context, dir string, m *Measurement) error {
	var failures strings.Builder
	for i, check := range b.Spec.Checks {
		spec := b.command(filepath.Join(dir, fmt.Sprintf("check-%d", i+1)), check)
		result, err := b.run(ctx, spec)
		if err != nil {
			return err
		}
		m.Checkpoint.Passed = append(m.Checkpoint.Passed, result.Ending == "")
		if result.Ending == "" {
			continue
		}
		output, err := proc.Tail(filepath.Join(spec.Dir, proc.StdoutFile), comparedBytes)
		if err != nil {
			return err
		}
		fmt.Fprintf(&failures, "check %d: %s\n%s\n", i, result.Ending, strings.ReplaceAll(output, b.Dir, "."))
		if len(m.Failing) >= mostExcerpts {
			result.Output = ""
		}
		m.Failing = append(m.Failing, result)
	}
	if failures.Len() > 0 {
		m.Checkpoint.Output = policy.OutputDigest(failures.String())
	}
	return nil
}

func (b *Bench) score(ctx context.Context, dir string) (*float64, error) {
	spec := b.command(dir, b.Spec.Metric)
	spec.MergeOutput = false // a number in a warning is no score
	result, err := b.run(ctx, spec)
	// A metric that fails has no score, unless it printed one bare number, as `grep -c` does for 0.
	if err != nil || (result.Ending != "" && len(strings.Fields(result.Output)) != 1) {
		return nil, err
	}
	return policy.LastNumber(result.Output), nil
}
