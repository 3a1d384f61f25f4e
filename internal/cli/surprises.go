package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"dogged/internal/config"
	"dogged/internal/doctor"
	"dogged/internal/intake"
	"dogged/internal/ledger"
	"dogged/internal/task"
	"dogged/starter"
)

// nameSurprises says what about new tasks their author may not expect, while it is cheap to mend.
func (a *app) nameSurprises(ctx context.Context, project *starter.Project, batch intake.Batch) {
	specs := make([]task.Spec, len(batch.New))
	for i, t := range batch.New {
		specs[i] = t.Spec
	}
	for _, doubt := range doctor.Doubts(ctx, project.Repo, project.Config.Current(), specs) {
		a.err.line("%s", a.err.warn(doubt))
	}
	if len(specs) == 1 && isFile(specs[0].Goal) {
		a.err.line("%s To use its text, give - as the goal, with < %s", a.err.warn("The goal is only a file's name."), specs[0].Goal)
	}
	hasChecks := slices.ContainsFunc(specs, func(spec task.Spec) bool { return len(spec.Checks) > 0 })
	if hasChecks && !isSameFolder(a.dir, project.Workspace.Root) {
		a.err.note("Checks run at the repository's root, not in this folder.")
	}
	a.nameUncommitted(ctx, project, batch)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && filepath.Ext(path) != ""
}

func isSameFolder(a, b string) bool {
	first, _ := os.Stat(a) // SameFile is false for one that cannot be read
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// nameUncommitted says which edits tasks that start from HEAD will not see.
func (a *app) nameUncommitted(ctx context.Context, project *starter.Project, batch intake.Batch) {
	if !slices.ContainsFunc(batch.New, func(t ledger.NewTask) bool { return t.Spec.Base == "" }) {
		return
	}
	paths, _ := project.Repo.Uncommitted(ctx) // a repository that cannot be read fails the task, with the reason
	paths = slices.DeleteFunc(paths, func(path string) bool { return !isLeftBehind(path, batch) })
	if len(paths) == 0 {
		return
	}
	const mostNamed = 10
	named := strings.Join(paths[:min(len(paths), mostNamed)], ", ")
	if len(paths) > mostNamed {
		named += fmt.Sprintf(" and %d more", len(paths)-mostNamed)
	}
	a.err.line("%s %s", a.err.warn("Tasks start from HEAD, without your uncommitted changes to:"), named)
}

// isLeftBehind is false for what tasks have no use for, or get anyway.
func isLeftBehind(path string, batch intake.Batch) bool {
	return path != config.FileName && slices.ContainsFunc(batch.New, func(t ledger.NewTask) bool {
		return !slices.ContainsFunc(t.Spec.Copy, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
	})
}
