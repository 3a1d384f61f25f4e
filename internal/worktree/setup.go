package worktree

import (
	"context"
	"os"
	"strings"
)

// NeedsSetup reports whether FinishSetup has yet to run in this folder.
func (w *Worktree) NeedsSetup() bool { return !w.state.SetUp }

// FinishSetup records that the task's setup has run. The untracked files that
// it left stay, and are kept out of every checkpoint. Its edits to tracked
// files are undone. A repeat does nothing.
func (w *Worktree) FinishSetup(ctx context.Context) error {
	return w.change(ctx, func() error {
		if w.state.SetUp {
			return nil
		}
		if w.untouched() {
			w.state.SetUp = true
			return w.save()
		}
		entries, err := w.git.list(ctx, "status", "--porcelain", "-z", "--no-renames",
			"--untracked-files=normal", "--ignored=matching", "--ignore-submodules=all")
		if err != nil {
			return err
		}
		var left, edited []string
		for _, entry := range entries {
			switch code, name := entry[1], entry[len("XY "):]; code {
			case '?', '!':
				left = append(left, strings.TrimSuffix(name, "/"))
			case 'M', 'D', 'T':
				edited = append(edited, name)
			}
		}
		if err := w.checkOut(ctx, edited); err != nil {
			return err
		}
		if err := w.exclude(left); err != nil {
			return err
		}
		w.state.SetUp = true
		return w.save()
	})
}

func (w *Worktree) excludeSetting() setting {
	return setting{"core.excludesFile", w.private("exclude")}
}

var escapeForIgnore = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

// exclude adds to the paths that no checkpoint holds. The caller saves the state.
func (w *Worktree) exclude(names []string) error {
	w.state.Excluded = sortedSet(w.state.Excluded, names)
	var lines strings.Builder
	// Git reads only one such file, so this one must hold the user's rules too.
	if usersRules, err := os.ReadFile(w.private("user-exclude")); err == nil {
		lines.Write(usersRules)
	}
	for _, name := range w.state.Excluded {
		lines.WriteString("\n/" + escapeForIgnore.Replace(name))
	}
	return ensureFile(w.private("exclude"), lines.String()+"\n")
}
