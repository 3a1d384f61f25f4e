package starter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/workbench"
	"dogged/internal/worktree"
)

// errChecksFail matches the error for a merged result that does not pass.
var errChecksFail = errors.New("the checks fail on the merged result")

// Merge runs a complete task's checks on the merged result, then makes one commit on the user's
// branch, as the user. If anything fails it changes nothing.
func (p *Project) Merge(ctx context.Context, id string) (commit string, err error) {
	detail, err := p.Detail(id)
	switch {
	case err != nil:
		return "", err
	case detail.MergedAs != "":
		return "", fmt.Errorf("task %s is merged already, as %s", detail.ID, task.ShortCommit(detail.MergedAs))
	case detail.State != policy.Complete:
		return "", fmt.Errorf("task %s is %s, and only a complete task can be merged: see `dogged show %[1]s`", detail.ID, detail.State)
	case detail.Job.Design != nil && !detail.Job.Design.MayRun(workbench.Sandbox(p.Config.Current()).On):
		return "", fmt.Errorf("task %s is a pilot, a model wrote its checks, and the sandbox is now off: "+
			"turn that on, or merge the branch %s yourself", detail.ID, detail.Branch)
	}
	if err := p.Init(); err != nil {
		return "", err
	}
	shop := workbench.Shop{Workspace: p.Workspace, Repo: p.Repo, Pool: proc.NewPool(), Config: p.Config}
	defer shop.Pool.Close()
	commit, err = p.Repo.Merge(ctx, worktree.Merge{
		TaskID: detail.ID, Message: mergeMessage(detail), Copy: detail.Spec.Copy,
		ScratchDir: p.Workspace.Worktree("." + detail.ID + ".merge"), // no task's id starts with a dot
		Verify: func(ctx context.Context, merged *worktree.Worktree) error {
			return verify(ctx, shop, merged, detail.Spec)
		},
	})
	switch {
	case errors.Is(err, worktree.ErrOverlap):
		return "", fmt.Errorf("%w\nNothing was changed. Commit or stash them and merge again, or commit them and run: dogged retry %s", err, detail.ID)
	case errors.Is(err, worktree.ErrConflict), errors.Is(err, errChecksFail):
		return "", fmt.Errorf("%w\nNothing was changed. To have it reworked on the current base, run: dogged retry %s", err, detail.ID)
	case err != nil:
		return "", err
	}
	return commit, p.Ledger.Merged(detail.ID, commit, time.Now().UTC())
}

func mergeMessage(detail export.Detail) string {
	message := strings.TrimSpace(detail.Title + "\n\n" + detail.Summary)
	return task.Visible(message) + "\n\nDogged-Task: " + detail.ID + "\n"
}

func verify(ctx context.Context, shop workbench.Shop, merged *worktree.Worktree, spec task.Spec) error {
	spec.Metric = ""
	bench, err := shop.Bench(merged, spec)
	if err != nil {
		return err
	}
	dir := shop.Workspace.Artifacts(spec.ID) + "/merge-" + time.Now().UTC().Format("20060102T150405.000")
	if err := bench.Setup(ctx, dir); err != nil {
		return err
	}
	measured, err := bench.Measure(ctx, dir, merged.Start())
	if err != nil || len(measured.Failing) == 0 {
		return err
	}
	check := measured.Failing[0]
	return fmt.Errorf("%w: `%s` ended with %s\n%s", errChecksFail, check.Command, check.Ending, strings.TrimSpace(check.Output))
}
