package worktree

import (
	"context"
	"path"
)

// Has reports whether a commit holds a path, given from the repository's root.
func (r *Repo) Has(ctx context.Context, commit, name string) (bool, error) {
	object, err := r.lookUp(ctx, commit+":"+path.Clean(name))
	return object != "", err
}
