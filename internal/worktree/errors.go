package worktree

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Errors that callers tell apart with errors.Is.
var (
	ErrConflict       = errors.New("merge conflict")
	ErrOverlap        = errors.New("the merge would overwrite uncommitted files")
	ErrNothingToMerge = errors.New("nothing to merge: the current branch already holds this work")
	ErrHeadMoved      = errors.New("HEAD moved while the merge was being checked: merge again")
	ErrUncommitted    = errors.New("the worktree holds uncommitted work")
	ErrNoBranch       = errors.New("no such branch")
)

// ConflictError names the files that could not be merged. It matches ErrConflict.
type ConflictError struct{ Paths []string }

func (e *ConflictError) Error() string {
	return fmt.Sprintf("%v in %s", ErrConflict, namePaths(e.Paths))
}

func (e *ConflictError) Unwrap() error { return ErrConflict }

// namePaths quotes the first few paths for a message.
func namePaths(paths []string) string {
	const most = 20
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, strconv.Quote(path))
	}
	if len(paths) > most {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-most))
	}
	return strings.Join(names, ", ")
}
