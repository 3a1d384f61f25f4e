package doctor

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"dogged/internal/worktree"
)

// anchor points a command's relative paths at the checkout, since the test call has no worktree.
// It also returns the first of those files that a worktree would lack.
func anchor(ctx context.Context, repo *worktree.Repo, command, copied []string) (anchored []string, lacking string) {
	anchored = slices.Clone(command)
	for i, arg := range command {
		file := filepath.Join(repo.Root, arg)
		info, err := os.Stat(file)
		if onPath := i == 0 && filepath.Base(arg) == arg; onPath || !filepath.IsLocal(arg) || err != nil || info.IsDir() {
			continue
		}
		if committed, err := repo.Has(ctx, "HEAD", arg); err == nil && !committed && !isCopied(arg, copied) {
			return nil, arg
		}
		anchored[i] = file
	}
	return anchored, ""
}

func isCopied(name string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(filepath.Clean(pattern)+"/**", filepath.Clean(name))
	})
}
