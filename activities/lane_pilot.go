package activities

import (
	"context"
	"strings"

	"dogged/internal/lanes"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
	"dogged/internal/workbench"
)

// Pilot is the start of lane 6: the commander designs the pilot and writes its checks. From there
// on it is a task like any other. Outside the sandbox, a model's commands need a person's leave.
func (l *Lanes) Pilot(ctx context.Context, in LaneCall) (Result[Worked], error) {
	return serve(ctx, l.Agents, in.Call, func(ctx context.Context, s *session, out *Worked) (err error) {
		var design task.Design
		if in.Decision == policy.Approve {
			design = *in.Proposal
			design.Approved = true
		} else if design, err = l.session(s, in).design(ctx); err != nil {
			return err
		}
		if !l.mayRun(design) {
			out.Proposal, out.Request = &design, &task.Request{
				Reason:  "A model wrote these checks for the pilot, and there is no sandbox to run them in. Approve to have them run as you, after each iteration.",
				Command: strings.Join(design.Checks, "\n"),
			}
			return nil
		}
		out.Definition = new(lanes.Designed(ledger.Definition{Spec: in.Brief.Spec, BaseCommit: in.Base, Job: in.Job}, design))
		return l.Ledger.Redefine(*out.Definition)
	})
}

func (l *Lanes) mayRun(design task.Design) bool {
	return design.MayRun(workbench.Sandbox(l.Shop.Config.Current()).On)
}

func (s *laneSession) design(ctx context.Context) (task.Design, error) {
	contenders, err := s.ledger.Contenders()
	if err != nil {
		return task.Design{}, err
	}
	subject := contenders.Find(s.job.CandidateID)
	if subject == nil {
		return task.Design{}, &Halt{State: policy.Deferred, Reason: "its candidate has been dropped"}
	}
	if err := s.enter(ctx, policy.Commander); err != nil {
		return task.Design{}, err
	}
	answer, err := brief[reply.Design](ctx, s, prompt.Replan, prompt.Dossier{Subjects: portfolio.Portfolio{subject}})
	if err != nil {
		return task.Design{}, err
	}
	return task.Design{Plan: *answer.Plan, Checks: answer.Checks, Page: answer.Page, Expect: answer.Expect}, nil
}

// Iterate is Agents.Iterate for a pilot, whose sandbox may have gone since its checks were written.
func (l *Lanes) Iterate(ctx context.Context, in Iteration) (Result[Iterated], error) {
	definition, err := l.Ledger.Definition(in.Brief.Spec.ID)
	if err != nil {
		return Result[Iterated]{}, err
	}
	if !l.mayRun(*definition.Job.Design) {
		return Result[Iterated]{Called: Called{Halt: fail("a model wrote its checks, and the sandbox is now off: turn that on and retry")}}, nil
	}
	return l.Agents.Iterate(ctx, in)
}
