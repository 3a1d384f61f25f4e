package reply

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
)

// How much of a lane's reply is kept.
const (
	maxCandidates = 10
	maxEvidence   = 5
	maxChecks     = 10
	maxLine       = 400
)

func oneLine(text string, most int) string {
	return task.Clip(strings.Join(strings.Fields(text), " "), most)
}

// Idea is a candidate as an agent proposes it.
type Idea struct {
	Title    string   `json:"title"`
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence"`
}

func (i *Idea) clip() {
	i.Title, i.Summary = oneLine(i.Title, portfolio.MaxTitle), task.Clip(strings.TrimSpace(i.Summary), portfolio.MaxSummary)
	i.Evidence = lines(i.Evidence, maxEvidence, maxNote)
}

func lines(given []string, most, length int) []string {
	var kept []string
	for _, text := range given {
		if line := oneLine(text, length); line != "" && len(kept) < most && !slices.Contains(kept, line) {
			kept = append(kept, line)
		}
	}
	return kept
}

// Discovery is the reply to the step discovery. An empty list means that nothing was found.
type Discovery struct {
	Candidates []Idea `json:"candidates"`
}

// Validate implements Reply.
func (d *Discovery) Validate() error {
	if d.Candidates == nil {
		return errors.New(`"candidates" is missing`)
	}
	d.Candidates = d.Candidates[:min(len(d.Candidates), maxCandidates)]
	for i := range d.Candidates {
		if d.Candidates[i].clip(); d.Candidates[i].Title == "" {
			return fmt.Errorf(`candidate %d has no "title"`, i+1)
		}
	}
	return nil
}

// PortfolioReview is the reply to the step portfolio-review.
type PortfolioReview struct {
	Scores []Score `json:"scores"`
}

// Score is an agent's score for one candidate.
type Score struct {
	ID     string   `json:"id"`
	Score  *float64 `json:"score"`
	Reason string   `json:"reason"`
}

// Validate implements Reply.
func (r *PortfolioReview) Validate() error {
	if len(r.Scores) == 0 {
		return errors.New(`"scores" is missing or empty`)
	}
	for i, s := range r.Scores {
		if s.Score == nil || *s.Score < 0 || *s.Score > 100 {
			return fmt.Errorf(`the "score" of %q is not a number from 0 to 100`, task.Clip(s.ID, 80))
		}
		r.Scores[i].Reason = oneLine(s.Reason, maxLine)
	}
	return nil
}

// Design is the commander's reply to the step replan, when that is a pilot's first plan.
type Design struct {
	Replan
	Checks []string `json:"checks"`
	Page   string   `json:"page"`
	Expect string   `json:"expect"`
}

// Validate implements Reply.
func (d *Design) Validate() error {
	// A clipped command would be another command.
	if len(d.Checks) > maxChecks || len(strings.Join(d.Checks, "")) > maxPlan {
		return fmt.Errorf(`"checks" may hold %d commands, of %d bytes in all`, maxChecks, maxPlan)
	}
	d.Page, d.Expect = oneLine(d.Page, maxLine), oneLine(d.Expect, maxLine)
	return cmp.Or(task.Spec{Checks: d.Checks}.ValidateDefaults(), d.Replan.Validate())
}

// PromptChange is the reply to the step report in a prompt self-review. Its learning is the line
// to add to the role's guidance.
type PromptChange struct {
	Report
	Role    policy.Role `json:"role"`
	Cadence string      `json:"cadence"`
}

// Validate implements Reply.
func (c *PromptChange) Validate() (err error) {
	c.Role, err = policy.Choose("role", string(cmp.Or(c.Role, policy.Executor)), c.Role.Options()...)
	c.Learning, c.Cadence = oneLine(c.Learning, maxNote), oneLine(c.Cadence, maxLine)
	return cmp.Or(c.Report.Validate(), err)
}

// Learned is the reply to the step report in the Learning lane.
type Learned struct {
	Report
	// Learnings are more of what Learning is, and Obsolete the kept ones to drop.
	Learnings []string `json:"learnings"`
	Obsolete  []string `json:"obsolete"`
	Theme     string   `json:"theme"`
}

// Validate implements Reply. It moves Learning to the start of Learnings.
func (l *Learned) Validate() error {
	l.Learnings, l.Theme = lines(append([]string{l.Learning}, l.Learnings...), maxEvidence, maxLine), oneLine(l.Theme, maxLine)
	return l.Report.Validate()
}

// Seeds is the reply to the step report in an auto-refill.
type Seeds struct {
	Report
	Theme string `json:"theme"`
	// Challenger has no title if there is none.
	Challenger Idea `json:"challenger"`
}

// Validate implements Reply.
func (s *Seeds) Validate() error {
	s.Theme = oneLine(s.Theme, maxLine)
	s.Challenger.clip()
	return s.Report.Validate()
}
