package reply

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// Replan is the commander's reply to the step replan. An empty plan means that it has no other.
type Replan struct {
	Plan     *string `json:"plan"`
	Approach string  `json:"approach"`
}

// Validate implements Reply.
func (r *Replan) Validate() error {
	if r.Plan == nil {
		return errors.New(`"plan" is missing`)
	}
	*r.Plan = task.Clip(strings.TrimSpace(*r.Plan), maxPlan)
	r.Approach = task.Clip(r.Approach, 80)
	return nil
}

// Blocker is the commander's answer to the Blocker Test's fourth question.
type Blocker struct {
	Uncontrollable *bool  `json:"uncontrollable"`
	Reason         string `json:"reason"`
}

// Validate implements Reply.
func (b *Blocker) Validate() error {
	if b.Uncontrollable == nil {
		return errors.New(`"uncontrollable" is missing`)
	}
	b.Reason = task.Clip(b.Reason, maxNote)
	return nil
}

// ReviewVerdict is a critic's overall word. The findings' severities decide.
type ReviewVerdict string

// The review verdicts.
const (
	Pass        ReviewVerdict = "pass"
	Conditional ReviewVerdict = "conditional"
	Reject      ReviewVerdict = "reject"
)

// Options lists the review verdicts.
func (ReviewVerdict) Options() []ReviewVerdict { return []ReviewVerdict{Pass, Conditional, Reject} }

// UnmarshalText accepts a verdict in any letter case.
func (v *ReviewVerdict) UnmarshalText(text []byte) (err error) {
	*v, err = policy.Choose("verdict", string(text), v.Options()...)
	return err
}

// Review is the critic's reply to the step review.
type Review struct {
	Verdict  ReviewVerdict    `json:"verdict"`
	Findings []policy.Finding `json:"findings"`
}

const maxFindings = 40

// Validate implements Reply.
func (r *Review) Validate() error {
	if r.Verdict == "" {
		return errors.New(`"verdict" is missing`)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Severity == "" {
			return fmt.Errorf(`finding %d has no "severity"`, i+1)
		}
		f.Summary = task.Clip(f.Summary, maxNote)
		f.ID = task.Clip(cmp.Or(strings.TrimSpace(f.ID), policy.Slug(f.Summary)), 80)
	}
	if r.Verdict == Reject && !slices.ContainsFunc(r.Findings, policy.Finding.Blocks) {
		return errors.New(`"reject" needs a finding of severity major, critical or blocking`)
	}
	if len(r.Findings) > maxFindings {
		r.Findings = policy.BlockingFirst(r.Findings, maxFindings)
	}
	return nil
}

// Ruling is what a critic decides for a task that gains nothing.
type Ruling string

// The rulings.
const (
	ForceReplan Ruling = "replan"
	GiveUp      Ruling = "give_up"
)

// Options lists the rulings.
func (Ruling) Options() []Ruling { return []Ruling{ForceReplan, GiveUp} }

// UnmarshalText accepts a ruling in any letter case.
func (r *Ruling) UnmarshalText(text []byte) (err error) {
	*r, err = policy.Choose("decision", string(text), r.Options()...)
	return err
}

// Diminishing is the critic's reply to the step diminishing.
type Diminishing struct {
	Decision Ruling `json:"decision"`
	Reason   string `json:"reason"`
}

// Validate implements Reply.
func (d *Diminishing) Validate() error {
	if d.Decision == "" {
		return errors.New(`"decision" is missing`)
	}
	d.Reason = task.Clip(d.Reason, maxPlan)
	return nil
}

// Report is the reporter's reply to the step report.
type Report struct {
	Summary  string `json:"summary"`
	Learning string `json:"learning"`
}

// Validate implements Reply.
func (r *Report) Validate() error {
	if strings.TrimSpace(r.Summary) == "" {
		return errors.New(`"summary" is missing`)
	}
	r.Summary, r.Learning = task.Clip(r.Summary, maxPlan), task.Clip(r.Learning, maxNote)
	return nil
}
