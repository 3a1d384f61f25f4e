package activities

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
	"dogged/internal/workbench"
	"dogged/internal/worktree"
)

// mostListed bounds the lists of commands and paths that an iteration reports.
const mostListed = 20

// Iteration is the input of Iterate.
type Iteration struct {
	Call
	Step prompt.Step `json:"step"`
	// Head is the last checkpoint. It is zero until there is a baseline, which Iterate then measures.
	Head worktree.Snapshot `json:"head,omitzero"`
	// Reopened counts the times that the task was reopened on a new Base, which is then merged in
	// before the baseline.
	Reopened int `json:"reopened,omitempty"`
	// RestartFrom is a checkpoint to go back to first.
	RestartFrom worktree.Snapshot `json:"restart_from,omitzero"`
	// MayAskLeave says that a request for approval parks the task, and does not fail the iteration.
	MayAskLeave bool `json:"may_ask_leave,omitempty"`
}

// Iterated is how far an iteration came.
type Iterated struct {
	Baseline *Baseline `json:"baseline,omitempty"`
	// Head is the branch's tip, if the activity got as far as knowing it.
	Head worktree.Snapshot `json:"head,omitzero"`
	// Request is set if the executor asked for approval. The checks have then not run.
	Request *task.Request `json:"request,omitempty"`

	Iteration policy.Iteration   `json:"iteration,omitzero"`
	Failing   []task.CheckResult `json:"failing,omitempty"`
	Note      string             `json:"note,omitempty"`
	Learning  string             `json:"learning,omitempty"`
	Denied    []string           `json:"denied,omitempty"`
	Undone    []string           `json:"undone,omitempty"`
}

// Baseline is the work as it stood before any iteration.
type Baseline struct {
	workbench.Measurement
	// Conflicts are the files that a rebase left with conflict markers.
	Conflicts []string `json:"conflicts,omitempty"`
}

// Tell puts a baseline into a task's memory.
func (b Baseline) Tell(memory *prompt.Memory) {
	memory.Failing = b.Failing
	if len(b.Conflicts) > 0 {
		memory.AddNotice(fmt.Sprintf("The base has moved on and was merged in. Resolve the conflict markers in: %q", b.Conflicts))
	}
}

// Iterate is one whole iteration: the executor, protection, the checkpoint and the checks.
func (a *Agents) Iterate(ctx context.Context, in Iteration) (Result[Iterated], error) {
	return serve(ctx, a, in.Call, func(ctx context.Context, s *session, out *Iterated) error {
		if err := s.enter(ctx, policy.Executor); err != nil {
			return err
		}
		if err := s.prepare(ctx, in, out); err != nil {
			return err
		}
		text, err := prompt.Render(in.Step, s.Brief)
		if err != nil {
			return err
		}
		result, err := s.ask(ctx, in.Step, text, nil)
		if err != nil {
			s.uncommitted = true
			return err
		}
		out.read(result, in.MayAskLeave)
		s.called.rests = out.Request != nil
		if err := s.checkpoint(ctx, out); err != nil || out.Request != nil {
			return err
		}
		measured, err := s.bench.Measure(ctx, s.path(""), out.Head)
		out.Iteration.Checkpoint, out.Failing = measured.Checkpoint, measured.Failing
		return err
	})
}

// prepare brings the worktree to where the executor is to start.
func (s *session) prepare(ctx context.Context, in Iteration, out *Iterated) (err error) {
	if err := s.bench.Setup(ctx, s.path("")); err != nil {
		return err
	}
	switch {
	case in.Head.Commit == "":
		// Kept by task, not by call: a retry must not measure, and then tidy away, an agent's unfinished work.
		dir := filepath.Join(s.Shop.Workspace.Artifacts(s.taskID()), "baseline")
		if in.Reopened > 0 {
			dir += fmt.Sprintf("-%d", in.Reopened+1)
		}
		baseline, err := once(filepath.Join(dir, "baseline.json"), func() (Baseline, error) { return s.baseline(ctx, dir, in) })
		if err != nil {
			return err
		}
		at := baseline.Checkpoint
		out.Baseline, out.Head = &baseline, worktree.Snapshot{Commit: at.Commit, Tree: at.Tree}
		baseline.Tell(&s.Brief.Memory)
		s.Brief.Score, s.Brief.Best = at.Score, at.Score
	case in.RestartFrom.Commit != "":
		out.Head, err = once(s.path("restart.json"), func() (worktree.Snapshot, error) {
			return s.bench.Restore(ctx, in.RestartFrom, "Restart from the best checkpoint, "+task.ShortCommit(in.RestartFrom.Commit))
		})
	default:
		out.Head = in.Head
	}
	return err
}

func (s *session) baseline(ctx context.Context, dir string, in Iteration) (baseline Baseline, err error) {
	head := s.bench.Start()
	if in.Reopened > 0 {
		if baseline.Conflicts, err = s.bench.Rebase(ctx, s.Base); err != nil {
			return baseline, err
		}
		baseline.Conflicts = few(baseline.Conflicts)
		if head, err = s.bench.Head(ctx); err != nil {
			return baseline, err
		}
	}
	baseline.Measurement, err = s.bench.Measure(ctx, dir, head)
	return baseline, err
}

// read takes in how the executor's run ended and what it replied.
func (out *Iterated) read(result agent.Result, mayAskLeave bool) {
	r := reply.ParseExecutor(result.Message)
	out.Note, out.Learning, out.Denied = r.Note, r.Learning, few(result.Denied)
	it := &out.Iteration
	it.FailureKind, it.Continues, it.GaveUp = r.FailureKind, r.Status == reply.Continue, r.Status == reply.Failed
	switch {
	case result.Failure != "":
		it.Crashed, out.Note = true, result.Failure
		if result.TimedOut {
			it.FailureKind = policy.FailureTimeout
		}
	case r.Approval != nil && mayAskLeave:
		out.Request = r.Approval
	case r.Approval != nil:
		it.GaveUp, it.FailureKind, out.Note = true, "needs-approval", "asked for approval too often in one iteration"
	}
}

func (s *session) checkpoint(ctx context.Context, out *Iterated) error {
	message := fmt.Sprintf("Iteration %d (%s): %s", s.Brief.Iteration, s.Brief.ApproachID,
		task.Visible(cmp.Or(task.FirstLine(out.Note, 100), s.Brief.Spec.Title())))
	done, err := once(s.path("checkpoint.json"), func() (worktree.Checkpointed, error) {
		return s.bench.Checkpoint(ctx, worktree.Checkpoint{Previous: out.Head, Message: message, Protect: s.Brief.Spec.Protect})
	})
	if err == nil {
		out.Head, out.Undone = done.Snapshot, few(done.Undone)
	}
	return err
}

func few(items []string) []string {
	var kept []string
	for _, item := range items[:min(len(items), mostListed)] {
		kept = append(kept, task.Clip(item, 300))
	}
	return kept
}
