package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"dogged/internal/admission"
	"dogged/internal/agent"
	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/prompt"
	"dogged/internal/task"
	"dogged/internal/workbench"
	"dogged/internal/worktree"
)

// session is one try at a Call: its way through the gate, its worktree, and its agent runs, of
// which failover and a second ask may make several.
type session struct {
	*Agents
	Call
	flight *flight

	role policy.Role
	// bench is nil if the task has no worktree, and its agents run in dir.
	bench *workbench.Bench
	dir   string
	grant admission.Grant
	// number counts the runs, and failed lists those that found their agent unavailable.
	number int
	failed []task.Run
	called Called
	// uncommitted says that the worktree may hold work that no checkpoint does.
	uncommitted bool
}

func (s *session) taskID() string { return s.Brief.Spec.ID }

// path returns a place within the call's evidence.
func (s *session) path(name string) string {
	return filepath.Join(s.Shop.Workspace.Artifacts(s.taskID()), s.Key, name)
}

// enter passes the gate, and only then opens the worktree.
func (s *session) enter(ctx context.Context, role policy.Role) error {
	s.role = role
	if err := s.admit(ctx); err != nil {
		return err
	}
	return s.openBench(ctx)
}

// enterAt is enter for a read-only role of a task that has no worktree: its agent runs in dir.
func (s *session) enterAt(ctx context.Context, role policy.Role, dir string) error {
	s.role, s.dir = role, dir
	if err := s.admit(ctx); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o700)
}

func (s *session) openBench(ctx context.Context) error {
	if err := s.arrive(ctx); err != nil {
		return err
	}
	spec := s.Brief.Spec
	tree, err := s.Shop.Repo.Prepare(ctx, worktree.Plan{
		TaskID: spec.ID, Dir: s.Shop.Workspace.Worktree(spec.ID), Base: s.Base, After: s.After, Copy: spec.Copy,
	})
	if err == nil {
		s.bench, err = s.Shop.Bench(tree, spec)
	}
	return err
}

func (s *session) close(ctx context.Context) {
	// An agent left running still counts, until the next try takes it up.
	if context.Cause(ctx) != proc.ErrDetach { //nolint:errorlint // a cause is never wrapped
		_ = s.Gate.Release(context.WithoutCancel(ctx), s.taskID(), s.Host) // the task's next call frees it otherwise
	}
}

func (s *session) runKey() string {
	key := fmt.Sprintf("%s/agent-%d", s.Key, s.number)
	if s.Home != nil { // a call that moves to another machine runs again there, and both runs count
		key += "@" + s.Host
	}
	return key
}

// admit asks the gate for the next run's agent: the one that an earlier try started, if any.
func (s *session) admit(ctx context.Context) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s.number++
	request := admission.Request{
		TaskID: s.taskID(), Key: s.runKey(), Host: s.Host, Slots: s.Slots,
		Role: s.role, Routing: s.Brief.Spec.Routing, Lock: s.Brief.Spec.Lock, Rank: s.Rank, Started: s.Started || s.number > 1,
		Writers: s.Writers, Independent: s.Independent, Failed: s.failed, Lane: s.Lane,
	}
	entries, _ := os.ReadDir(s.path("")) // there are none on the first try
	for _, entry := range entries {
		name, isThisRun := strings.CutPrefix(entry.Name(), admission.RunKey(filepath.Base(request.Key), ""))
		if isThisRun && proc.Started(s.path(entry.Name())) {
			request.Resume = name
		}
	}

	switch s.grant, err = s.Gate.Admit(ctx, request); {
	case err != nil:
		return err
	case s.grant.Refusal != nil:
		return s.grant.Refusal
	case s.grant.Agent == "":
		return s.unavailable()
	}
	s.Brief.Guidance = s.grant.Guidance
	if s.grant.WasWaiting {
		s.flight.announce(s.Key)
	}
	if s.grant.Switch != nil {
		return save(s.path("agent-switch.json"), s.grant.Switch)
	}
	return nil
}

// admitAgain is admit for a second ask. If that is refused, the call reports no run, so that it
// keeps its key: when it is made again, it finds the first answer and does not pay for another.
func (s *session) admitAgain(ctx context.Context) error {
	// Old outages would be found again too, and make the gate refuse what it has just woken.
	s.failed = nil
	err := s.admit(ctx)
	if errors.As(err, new(*policy.Refusal)) {
		s.called = Called{}
	}
	return err
}

func (s *session) unavailable() error {
	if len(s.failed) == 0 {
		return fail("no agent is configured for the %s", s.role)
	}
	causes := make([]string, len(s.failed))
	for i, run := range s.failed {
		causes[i] = fmt.Sprintf("%s (%s): %s", run.Agent, run.Outage.Trigger, run.Outage.Cause)
	}
	return fail("the %s is unavailable: %s", s.role, strings.Join(causes, "; "))
}

// ask runs the admitted agent and, if that is unavailable, whichever the gate gives in its place.
func (s *session) ask(ctx context.Context, step prompt.Step, text string, schema json.RawMessage) (agent.Result, error) {
	for {
		result, err := agent.Run(ctx, s.Shop.Pool, s.request(step, text, schema))
		if err != nil {
			return result, err
		}
		run := s.account(result)
		if err := s.Gate.EndRun(ctx, run); err != nil || run.Outage == nil {
			return result, err
		}
		s.failed = append(s.failed, run)
		if err := s.admit(ctx); err != nil {
			return result, err
		}
	}
}

func (s *session) request(step prompt.Step, text string, schema json.RawMessage) agent.Request {
	cfg := s.Shop.Config.Current()
	settings, _ := cfg.Agent(s.grant.Agent) // if it has left the config, the run says that it could not start
	request := agent.Request{
		Config: settings, Role: string(s.role), Step: string(step), TaskID: s.taskID(),
		Approach: s.Brief.ApproachID, Iteration: s.Brief.Iteration, Prompt: text, Schema: schema,
		WorkDir: s.dir, WebSearch: s.WebSearch, RunDir: s.path(filepath.Base(admission.RunKey(s.runKey(), s.grant.Agent))),
		Timeout: time.Duration(s.Brief.Spec.Timeout), SilenceLimit: time.Duration(cfg.SilenceTimeout),
		FallbackReady: s.grant.FallbackReady,
	}
	if s.bench != nil {
		request.WorkDir, request.Env = s.bench.Dir, s.bench.Env
	}
	if s.role == policy.Executor {
		request.Allow, request.Jail = s.Brief.Allowed(), s.bench.Jail(settings.Reveal...)
	} else {
		request.ReadOnly, request.Jail = true, s.Shop.ReadOnlyJail(settings.Reveal...)
	}
	return request
}

// account adds a run to what the call reports, and returns its record.
func (s *session) account(result agent.Result) task.Run {
	now := time.Now().UTC()
	run := task.Run{
		Key: admission.RunKey(s.runKey(), s.grant.Agent), TaskID: s.taskID(), Role: s.role, Agent: s.grant.Agent, Host: s.Host,
		Started: now, Ended: now, Model: result.Model,
		InputTokens: result.Usage.InputTokens, OutputTokens: result.Usage.OutputTokens, CostUSD: result.Usage.CostUSD,
	}
	if !result.Ended.IsZero() {
		run.Started, run.Ended = result.Started.UTC(), result.Ended.UTC()
	}
	if run.Outage = result.Outage; result.NotStarted { // no plan can mend a program that is not there
		run.Outage = &policy.Outage{Trigger: policy.ConnectionError, Cause: result.Failure}
	}
	s.called.Agent, s.called.Family = run.Agent, result.Family
	s.called.CostUSD += run.CostUSD
	if run.Outage == nil || run.OutputTokens > 0 {
		s.called.Families = append(s.called.Families, result.Family)
	}
	return run
}

func save[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return export.WriteFile(path, append(data, '\n'))
}

// once returns what an earlier try saved at path, or else does the work and saves that. It guards
// the steps that would undo later ones if a crash made them run again.
func once[T any](path string, work func() (T, error)) (T, error) {
	var value T
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &value) == nil {
		return value, nil
	}
	value, err := work()
	if err != nil {
		return value, err
	}
	return value, save(path, value)
}
