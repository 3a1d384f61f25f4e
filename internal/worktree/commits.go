package worktree

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Trailers in commit messages let a repeated operation recognise its own result.
const (
	previousTrailer = "Dogged-Previous"
	undoneTrailer   = "Dogged-Undone"
	baseTrailer     = "Dogged-Base"
	conflictTrailer = "Dogged-Conflict"
	mergedTrailer   = "Dogged-Checkpoint"
)

// Snapshot is a commit and its tree. Equal trees mean equal content.
type Snapshot struct{ Commit, Tree string }

type commitInfo struct {
	Snapshot
	parents []string
	message string
}

func (r *Repo) readCommit(ctx context.Context, commit string) (commitInfo, error) {
	if last := r.lastRead.Load(); last != nil && last.Commit == commit {
		return *last, nil
	}
	out, err := r.git.text(ctx, "cat-file", "commit", commit)
	header, message, _ := strings.Cut(out, "\n\n")
	info := commitInfo{Snapshot: Snapshot{Commit: commit}, message: message}
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			info.Tree = value
		case "parent":
			info.parents = append(info.parents, value)
		}
	}
	if err == nil {
		r.lastRead.Store(&info)
	}
	return info, err
}

func (r *Repo) isAncestor(ctx context.Context, ancestor, commit string) (bool, error) {
	err := r.git.run(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	return allowNo(err == nil, err)
}

// withTrailer starts the trailers of a message. Git refuses messages that hold NUL.
func withTrailer(message, key, commit string) string {
	return strings.TrimSpace(strings.ReplaceAll(message, "\x00", "")) + "\n\n" + key + ": " + commit
}

func pathTrailers(key string, paths []string) string {
	var lines strings.Builder
	for _, path := range paths {
		lines.WriteString("\n" + key + ": " + strconv.Quote(path))
	}
	return lines.String()
}

// paths reads back what pathTrailers wrote.
func (c commitInfo) paths(key string) []string {
	var paths []string
	for line := range strings.SplitSeq(c.message, "\n") {
		if quoted, ok := strings.CutPrefix(line, key+": "); ok {
			if path, err := strconv.Unquote(quoted); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func sortedSet(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
