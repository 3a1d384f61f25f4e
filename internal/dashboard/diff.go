package dashboard

import (
	"bytes"
	"errors"
	"net/http"
	"strings"

	"dogged/internal/worktree"
)

// maxPatchBytes is how much of a diff a page shows.
const maxPatchBytes = 512 << 10

type diffView struct {
	Head  taskHead
	Files []fileDiff
	// Cut says that the diff goes on beyond what is shown.
	Cut bool
}

type fileDiff struct {
	Name           string
	Added, Removed int
	Lines          []diffLine
}

type diffLine struct{ Kind, Text string }

func (d *Dashboard) diff(r *http.Request) (page, error) {
	head, err := d.head(r, "diff")
	if err != nil {
		return page{}, err
	}
	var patch boundedPatch
	err = d.starter.Repo.Diff(r.Context(), head.Task.ID, &patch, worktree.DiffOptions{})
	if err != nil && !patch.full && !errors.Is(err, worktree.ErrNoBranch) {
		return page{}, err
	}
	return head.page("diff", diffView{Head: head, Files: splitPatch(patch.text.String()), Cut: patch.full}), nil
}

// boundedPatch fails once it is full, which stops git.
type boundedPatch struct {
	text bytes.Buffer
	full bool
}

func (p *boundedPatch) Write(data []byte) (int, error) {
	n, _ := p.text.Write(data[:min(len(data), maxPatchBytes-p.text.Len())])
	if p.full = n < len(data); p.full {
		return n, bytes.ErrTooLarge
	}
	return n, nil
}

func splitPatch(patch string) []fileDiff {
	var files []fileDiff
	inHunks := false
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(line, "\n")
		if names, ok := strings.CutPrefix(line, "diff --git "); ok {
			files, inHunks = append(files, fileDiff{Name: changedName(names)}), false
			continue
		}
		inHunks = inHunks || strings.HasPrefix(line, "@@")
		if len(files) > 0 {
			files[len(files)-1].add(line, inHunks)
		}
	}
	return files
}

// changedName shortens "a/NAME b/NAME". A rename, and a name that git has quoted, stay whole.
func changedName(names string) string {
	name := strings.TrimPrefix(names[:len(names)/2], "a/")
	if names == "a/"+name+" b/"+name {
		return name
	}
	return names
}

func (f *fileDiff) add(line string, inHunks bool) {
	kind := ""
	switch {
	case !inHunks && (strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
		return // the heading says as much
	case !inHunks, strings.HasPrefix(line, "@@"):
		kind = "hunk"
	case strings.HasPrefix(line, "+"):
		kind, f.Added = "added", f.Added+1
	case strings.HasPrefix(line, "-"):
		kind, f.Removed = "removed", f.Removed+1
	}
	f.Lines = append(f.Lines, diffLine{kind, line})
}
