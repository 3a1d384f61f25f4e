package activities

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"dogged/internal/admission"
	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
)

// Lanes are the activities of the lanes' tasks, which run only at home: one for each lane, and for
// the pilot those of any task.
type Lanes struct {
	*Agents
	Ledger   *ledger.Ledger
	HomeGate *admission.Gate
}

// LaneCall is the input of a lane's activity.
type LaneCall struct {
	Call
	Job task.Job `json:"job"`
	// Decision is a person's answer to the Request of the call before, which came with Proposal.
	Decision policy.Decision `json:"decision,omitempty"`
	Proposal *task.Design    `json:"proposal,omitempty"`
}

// Worked is what came of a lane's activity.
type Worked struct {
	// Stored says that the result was valid, and is stored. Note says what it is, or what was wrong.
	Stored bool   `json:"stored,omitempty"`
	Note   string `json:"note,omitempty"`
	// Request is set if the lane needs a person's leave to go on.
	Request *task.Request `json:"request,omitempty"`

	// Proposal is a pilot's design whose checks need that leave, and Definition the pilot once it
	// has a design.
	Proposal   *task.Design       `json:"proposal,omitempty"`
	Definition *ledger.Definition `json:"definition,omitempty"`
}

// laneSession is one try at a LaneCall.
type laneSession struct {
	*session
	job      task.Job
	ledger   *ledger.Ledger
	settings config.Factory
	began    time.Time
}

func (l *Lanes) session(s *session, in LaneCall) *laneSession {
	return &laneSession{session: s, job: in.Job, ledger: l.Ledger, settings: l.Shop.Config.Current().Lanes(), began: time.Now().UTC()}
}

// routine is the frame of a routine lane's activity. A try that finds the result stored does
// nothing, and an unusable reply fails only the iteration.
func (l *Lanes) routine(ctx context.Context, in LaneCall, work func(context.Context, *laneSession) (Worked, error)) (Result[Worked], error) {
	return serve(ctx, l.Agents, in.Call, func(ctx context.Context, s *session, out *Worked) (err error) {
		if out.Note, out.Stored, err = l.Ledger.FactoryChange(s.taskID()); err != nil || out.Stored {
			return err
		}
		if !in.Job.Lane.NeedsAgent() {
			s.flight.announce(s.Key)
		}
		*out, err = work(ctx, l.session(s, in))
		if bad, ok := errors.AsType[unusable](err); ok {
			out.Note, err = bad.Reason, nil
		}
		return err
	})
}

// store makes a lane's result part of the factory, in one transaction and only once.
func (s *laneSession) store(change func(*ledger.Change) (note string, yield policy.Yield)) (Worked, error) {
	note, err := s.ledger.ChangeFactory(s.taskID(), func(c *ledger.Change) (string, error) {
		note, yield := change(c)
		c.Portfolio.Rank(s.settings.TopN, s.settings.Watchlist)
		c.Finished(s.job.Lane, yield, s.settings.RestLengths(), time.Now().UTC())
		c.LastDone[s.job.Lane] = s.began
		return task.Clip(note, 2_000), nil
	})
	return Worked{Stored: err == nil, Note: note}, err
}

// storeNote is store for a lane whose result is elsewhere.
func (s *laneSession) storeNote(note string) (Worked, error) {
	return s.store(func(*ledger.Change) (string, policy.Yield) { return note, policy.FoundSomething })
}

func yieldIf(found bool) policy.Yield {
	if found {
		return policy.FoundSomething
	}
	return policy.FoundNothing
}

// admitAs passes the gate for a read-only agent, which gets an empty folder to run in.
func (s *laneSession) admitAs(ctx context.Context, role policy.Role) error {
	return s.enterAt(ctx, role, filepath.Join(s.Shop.Workspace.Artifacts(s.taskID()), "scratch"))
}

// brief gives the admitted agent the lane's prompt, and returns its reply to a step.
func brief[T any, P reply.Reply[T]](ctx context.Context, s *laneSession, step prompt.Step, dossier prompt.Dossier) (T, error) {
	dossier.Theme, dossier.Guidance, dossier.Notes = strings.TrimSpace(s.settings.Theme), s.Brief.Guidance, s.Brief.Notes
	text, err := prompt.RenderLane(s.job.Lane, dossier)
	if err != nil {
		return *new(T), err
	}
	return consult[T, P](ctx, s.session, step, text)
}

// askAs is admitAs and then brief.
func askAs[T any, P reply.Reply[T]](ctx context.Context, s *laneSession, role policy.Role, step prompt.Step, dossier prompt.Dossier) (T, error) {
	if err := s.admitAs(ctx, role); err != nil {
		return *new(T), err
	}
	return brief[T, P](ctx, s, step, dossier)
}
