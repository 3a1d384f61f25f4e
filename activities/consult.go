package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/worktree"
)

// How much of a task's change goes into a prompt.
const (
	mostDiffBytes = 64 << 10
	mostFiles     = 200
)

// unusable is the Halt for a reply that cannot be used. A lane makes less of it than a task does.
type unusable struct{ *Halt }

func (u unusable) Unwrap() error { return u.Halt }

// consult asks the session's read-only agent for a reply, and once more if that is unusable. A
// second unusable one halts the task: it is never taken for an answer.
func consult[T any, P reply.Reply[T]](ctx context.Context, s *session, step prompt.Step, text string) (T, error) {
	var answer T
	schema, err := reply.Schema[T]()
	if err != nil {
		return answer, err
	}
	for again := false; ; again = true {
		result, err := s.ask(ctx, step, text, schema)
		if err == nil && s.bench != nil && !s.bench.Sandboxed() {
			err = s.bench.Tidy(ctx) // nothing kept a `command` agent from writing
		}
		if err != nil {
			return answer, err
		}
		problem := errors.New(result.Failure)
		if result.Failure == "" {
			answer, problem = reply.Parse[T, P](result.Message)
		}
		switch {
		case problem == nil:
			return answer, nil
		case again:
			return *new(T), unusable{fail("the %s (%s) gave no usable reply to the step %s: %v", s.role, s.grant.Agent, step, problem)}
		}
		if text, err = prompt.Again(text, problem); err != nil {
			return answer, err
		}
		if err := s.admitAgain(ctx); err != nil {
			return answer, err
		}
	}
}

// judge is a whole step of a task in which a read-only role is shown the work and asked for a reply.
func judge[T any, P reply.Reply[T]](ctx context.Context, s *session, role policy.Role, step prompt.Step) (answer T, err error) {
	if err := s.enter(ctx, role); err != nil {
		return answer, err
	}
	if role != policy.Commander {
		if s.Brief.Work, err = readWork(ctx, s.Shop.Repo, s.taskID()); err != nil {
			return answer, err
		}
	}
	text, err := prompt.Render(step, s.Brief)
	if err != nil {
		return answer, err
	}
	return consult[T, P](ctx, s, step, text)
}

func readWork(ctx context.Context, repo *worktree.Repo, taskID string) (prompt.Work, error) {
	changes, err := repo.Changes(ctx, taskID)
	if err != nil || len(changes) == 0 {
		return prompt.Work{}, err
	}
	var work prompt.Work
	for _, change := range changes {
		if len(work.Files) < mostFiles {
			work.Files = append(work.Files, fmt.Sprintf("%s %s", change.Status, change.Path))
		}
		if change.Status != worktree.Added && worktree.IsTest(change.Path) && len(work.Tests) < mostFiles {
			work.Tests = append(work.Tests, change.Path)
		}
	}
	diff := &head{room: mostDiffBytes}
	err = repo.Diff(ctx, taskID, diff, worktree.DiffOptions{})
	work.Diff, work.Partial = strings.ToValidUTF8(diff.kept.String(), ""), diff.room == 0 || len(changes) > mostFiles
	return work, err
}

// head keeps the start of what is written to it.
type head struct {
	kept strings.Builder
	room int
}

func (h *head) Write(p []byte) (int, error) {
	n, _ := h.kept.Write(p[:min(len(p), h.room)])
	h.room -= n
	return len(p), nil
}
