// Package worktree is all of Dogged's git: a branch and a worktree for each
// task, a checkpoint for each iteration, and the merge into the user's branch.
//
// A worktree has two git folders. The usual one, under .git/worktrees, serves
// agents and people, and Dogged only writes to it. Dogged's own git uses a
// private one under .git/dogged, with its own index. So nothing that an agent
// does to its index, HEAD or configuration can hide a change or run a command.
//
// Every operation may be repeated after a crash.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
)

// Repo is the user's repository. It is safe for concurrent use.
type Repo struct {
	Root      string // the top of the user's checkout
	CommonDir string // the git folder that all worktrees share

	gitDir string // the checkout's own git folder
	git    git
	// lastRead spares the tasks of a batch from each reading their common base.
	lastRead atomic.Pointer[commitInfo]
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, fmt.Errorf("install git 2.34 or later: %w", err)
	}
	g := git{program: program, dir: dir, env: ownEnv()}.with(configEnv(ownSettings...)...)
	out, err := g.text(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--git-dir")
	if err != nil {
		dir, _ = filepath.Abs(dir) // only for the message
		if strings.Contains(err.Error(), "not a git repository") {
			return nil, fmt.Errorf("%s is not in a git repository: `git init` makes one", dir)
		}
		return nil, fmt.Errorf("%s is not in a git repository with a checkout: %w", dir, err)
	}
	// A folder's name may hold a newline, but does not end in one.
	paths := strings.Split(out, "\n/")
	if len(paths) != 3 {
		return nil, fmt.Errorf("cannot tell where the repository of %q is: git 2.34 or later is needed", dir)
	}
	r := &Repo{Root: paths[0], CommonDir: "/" + paths[1], gitDir: "/" + paths[2]}
	if exists(filepath.Join(r.CommonDir, "reftable")) {
		return nil, errors.New("this repository keeps its refs in a reftable, which Dogged does not support: convert it with `git refs migrate --ref-format=files`")
	}
	r.git = g.in(r.Root).with("GIT_DIR=" + r.gitDir)
	return r, nil
}

// Resolve returns the commit that rev names. An empty rev means HEAD, which in
// a repository with no commits is an empty commit, the same every time.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	if rev == "" {
		rev = "HEAD"
	}
	// Two steps, because a suffix would change the meaning of a rev like ":/text".
	object, err := r.lookUp(ctx, rev)
	switch {
	case err != nil:
		return "", fmt.Errorf("resolve %q: %w", rev, err)
	case rev == "HEAD" && object == "":
		return r.emptyCommit(ctx)
	case rev == "HEAD":
		return object, nil
	}
	commit, err := r.lookUp(ctx, object+"^{commit}")
	if err != nil || !isObjectID(commit) {
		return "", errors.Join(fmt.Errorf("%q is not a commit, branch or tag of this repository", rev), ctx.Err())
	}
	return commit, nil
}

// lookUp returns the object that rev names, or "".
func (r *Repo) lookUp(ctx context.Context, rev string) (string, error) {
	return allowNo(r.git.text(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev))
}

func (r *Repo) emptyCommit(ctx context.Context) (string, error) {
	tree, err := r.git.text(ctx, "mktree")
	if err != nil {
		return "", err
	}
	const date = "2000-01-01T00:00:00Z"
	return r.git.with("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).text(ctx, "commit-tree", "-m", "Empty start", tree)
}

// Uncommitted lists the checkout's staged, edited and untracked files.
// It takes no locks and writes nothing.
func (r *Repo) Uncommitted(ctx context.Context) ([]string, error) {
	entries, err := r.git.list(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for i, entry := range entries {
		entries[i] = entry[len("XY "):]
	}
	return entries, err
}
