package worktree

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const refusePush = "#!/bin/sh\necho 'dogged: a task may not push' >&2\nexit 1\n"

// installGuards prepares what Env needs from the user's configuration.
func (w *Worktree) installGuards(ctx context.Context) error {
	settings, err := allowNo(w.repo.git.list(ctx, "config", "-z", "--type=path", "--get-regexp", `^(core\.excludesfile|remote\..*\.url)$`))
	if err != nil {
		return err
	}
	usersExcludes := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "git", "ignore")
	for _, s := range settings {
		key, value, _ := strings.Cut(s, "\n")
		if remote, ok := strings.CutPrefix(key, "remote."); ok {
			w.state.Remotes = append(w.state.Remotes, strings.TrimSuffix(remote, ".url"))
		} else if usersExcludes = value; !filepath.IsAbs(value) {
			usersExcludes = filepath.Join(w.repo.Root, value)
		}
	}
	return errors.Join(
		os.RemoveAll(w.private("user-exclude")),
		os.Symlink(usersExcludes, w.private("user-exclude")),
		os.MkdirAll(w.private("hooks"), 0o777),
		replaceFile(w.private("hooks", "pre-push"), strings.NewReader(refusePush), 0o755),
	)
}

// Env returns the variables to add for agents, checks and setup. Their git then
// has an identity, honours the exclusions, runs none of the user's hooks, and
// cannot push. This guards against mistakes: a process can unset variables.
func (w *Worktree) Env() []string {
	settings := append([]setting{
		w.excludeSetting(),
		{"core.hooksPath", w.private("hooks")},
		// --no-verify skips the hook, so every URL also gets a scheme that leads nowhere.
		{"url.dogged-tasks-may-not-push://.pushInsteadOf", ""},
	}, unattended...)
	// A remote's own pushurl escapes that rewriting. But a mirror takes no
	// refspec from the command line, and the one given here matches nothing.
	for _, remote := range sortedSet(w.state.Remotes) {
		settings = append(settings,
			setting{"remote." + remote + ".mirror", "true"},
			setting{"remote." + remote + ".push", "refs/dogged/tasks-may-not-push"})
	}
	return append(configEnv(settings...), "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true")
}

// SandboxPaths returns the folders under .git that an agent must write to in
// order to commit on its branch, and the paths within them that it must not.
// All exist. Git locks a ref beside it, so tasks share their branches' folder.
func (w *Worktree) SandboxPaths() (writable, readOnly []string) {
	// `git gc` removes those of these folders that are empty.
	folders := func(names ...string) (paths []string) {
		for _, name := range names {
			if path := filepath.Join(w.repo.CommonDir, name); os.MkdirAll(path, 0o777) == nil {
				paths = append(paths, path)
			}
		}
		return paths
	}
	writable = append(folders("objects", branchRefs, "logs/"+branchRefs), w.public())
	readOnly = folders("objects/info", "objects/pack")
	for _, name := range linkFiles {
		readOnly = append(readOnly, w.public(name))
	}
	return writable, readOnly
}
