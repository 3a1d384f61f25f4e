package worktree

import (
	"context"
	"errors"
	"os"
	"strings"
)

// aside returns a git that has tree in an index of its own, and an empty folder to work in.
func (w *Worktree) aside(ctx context.Context, tree string) (git, error) {
	g := w.git.in(w.private("aside", "files")).with("GIT_INDEX_FILE=" + w.private("aside", "index"))
	if err := errors.Join(removeAll(w.private("aside")), os.MkdirAll(g.dir, 0o777)); err != nil {
		return g, err
	}
	return g, g.run(ctx, "read-tree", tree)
}

// mergeTrees merges two commits without touching any worktree. Files that
// conflict are in the tree with their markers.
func (w *Worktree) mergeTrees(ctx context.Context, base, work string) (tree string, conflicts []string, err error) {
	ancestors, err := w.repo.mergeBases(ctx, base, work)
	if err != nil {
		return "", nil, err
	}
	g, err := w.aside(ctx, base)
	if err != nil {
		return "", nil, err
	}
	labelled := g.with("GITHEAD_"+base+"=base", "GITHEAD_"+work+"=task")
	err = labelled.run(ctx, append(append([]string{"merge-recursive"}, ancestors...), "--", base, work)...)
	if answeredNo(err) {
		conflicts, err = g.list(ctx, "diff-files", "-z", "--name-only", "--diff-filter=U")
		conflicts = sortedSet(conflicts)
		err = errors.Join(err, g.add(ctx, conflicts))
	}
	if err != nil {
		return "", nil, err
	}
	tree, err = g.text(ctx, "write-tree")
	return tree, conflicts, errors.Join(err, removeAll(w.private("aside")))
}

// join returns a commit that holds both base and work, or a *ConflictError.
func (w *Worktree) join(ctx context.Context, base, work string) (string, error) {
	if ahead, err := w.repo.isAncestor(ctx, work, base); err != nil || ahead {
		return base, err
	}
	if behind, err := w.repo.isAncestor(ctx, base, work); err != nil || behind {
		return work, err
	}
	tree, conflicts, err := w.mergeTrees(ctx, base, work)
	if err != nil {
		return "", err
	}
	if len(conflicts) > 0 {
		return "", &ConflictError{Paths: conflicts}
	}
	joined, err := w.repo.commitTree(tree, "Merge the work that this task comes after", base, work)
	return joined.Commit, err
}

// mergeBases returns the best common ancestors of two commits, counting a task
// that Merge squashed into either as part of its history.
func (r *Repo) mergeBases(ctx context.Context, a, b string) ([]string, error) {
	fullA, err := r.withSquashed(ctx, a, b)
	if err != nil {
		return nil, err
	}
	fullB, err := r.withSquashed(ctx, b, a)
	if err != nil {
		return nil, err
	}
	out, err := allowNo(r.git.text(ctx, "merge-base", "--all", fullA, fullB))
	return strings.Fields(out), err
}

// withSquashed returns a stand-in for commit that also descends from the tasks
// squashed into it since it parted from other.
func (r *Repo) withSquashed(ctx context.Context, commit, other string) (string, error) {
	out, err := r.git.text(ctx, "rev-list", "--no-commit-header", "--format=%(trailers:key="+mergedTrailer+",valueonly)", other+".."+commit)
	if err != nil {
		return "", err
	}
	var named strings.Builder
	for word := range strings.FieldsSeq(out) {
		if isObjectID(word) {
			named.WriteString(word + "\n")
		}
	}
	if named.Len() == 0 {
		return commit, nil
	}
	// Those merged in another clone are not here.
	present, err := r.git.input(named.String()).text(ctx, "rev-list", "--no-walk", "--ignore-missing", "--stdin")
	if err != nil {
		return "", err
	}
	info, err := r.readCommit(ctx, commit)
	if err != nil {
		return "", err
	}
	standIn, err := r.commitTree(info.Tree, "Stand-in for a merge", append(strings.Fields(present), commit)...)
	return standIn.Commit, err
}
