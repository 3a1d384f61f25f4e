// Package portfolio ranks the ideas that the factory has found. Agents score and criticise them;
// this package, which does no I/O, decides what follows from that.
package portfolio

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode"

	"dogged/internal/policy"
)

// Status is where a candidate stands.
type Status string

// The statuses, in the order in which a portfolio lists them.
const (
	Top Status = "top"
	// New is a candidate that has no score yet.
	New       Status = "new"
	Watchlist Status = "watchlist"
	Rejected  Status = "rejected"
)

// Candidate is one idea. Its paths are relative to the workspace's root.
type Candidate struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	Status  Status `json:"status"`
	// Rank is the place in the Top-N and then the watchlist, from 1; 0 for the others.
	Rank int `json:"rank"`
	// Score is the latest in History, from 0 to 100.
	Score float64 `json:"score"`
	// Reason says why it has that score, or was demoted or rejected.
	Reason   string     `json:"reason"`
	History  []Score    `json:"history"`
	Evidence []Evidence `json:"evidence"`
	// Source is the task that found it, or the person who added it.
	Source string    `json:"source"`
	Added  time.Time `json:"added"`

	// Pinned keeps it in the Top-N, and Demoted out of it.
	Pinned  bool `json:"pinned"`
	Demoted bool `json:"demoted"`
	// Changed says that it waits for the next portfolio review.
	Changed bool `json:"changed"`
	// Validated says that it is in the Top-N, and the critic did not reject it.
	Validated bool `json:"validated"`

	Critique *Critique `json:"critique,omitempty"`
	Pilot    *Pilot    `json:"pilot,omitempty"`
}

// Score is one score that a candidate was given.
type Score struct {
	TS     time.Time `json:"ts"`
	Score  float64   `json:"score"`
	Reason string    `json:"reason"`
	TaskID string    `json:"task_id"`
}

// Evidence is a reason to believe in a candidate. It came from a model.
type Evidence struct {
	Text string `json:"text"`
	// URL is the http or https link in Text, if any, and Dead says that Dogged could not reach it.
	URL  string `json:"url,omitempty"`
	Dead bool   `json:"dead"`
}

// Critique is the critic's latest word on a candidate.
type Critique struct {
	TS      time.Time `json:"ts"`
	TaskID  string    `json:"task_id"`
	Verdict string    `json:"verdict"`
	Rejects bool      `json:"rejects"`
	// Findings are the first few, in brief. Report is the path of critic-report.md.
	Findings []string `json:"findings,omitempty"`
	Report   string   `json:"report"`
	// Hash is the candidate's as it was criticised.
	Hash string `json:"hash"`
}

// Pilot is the task that builds a candidate. All but its id is empty until it has ended.
type Pilot struct {
	TaskID string       `json:"task_id"`
	State  policy.State `json:"state,omitempty"`
	Commit string       `json:"commit,omitempty"`
	// Verification is what lane 9 made of it, and Screenshot the path of what that saw.
	Verification string `json:"verification,omitempty"`
	Screenshot   string `json:"screenshot,omitempty"`
}

// Hash identifies what a critic is shown: the idea, and what its pilot built.
func (c *Candidate) Hash() string {
	content := c.Title + "\x00" + c.Summary
	if c.Pilot != nil {
		content += c.Pilot.Commit
	}
	sum := sha256.Sum256([]byte(content))
	return hex.EncodeToString(sum[:8])
}

// mostScores bounds a candidate's history.
const mostScores = 30

// Rescore gives the candidate a score.
func (c *Candidate) Rescore(s Score) {
	s.Score = min(max(s.Score, 0), 100)
	c.Score, c.Reason = s.Score, s.Reason
	c.History = append(c.History[max(0, len(c.History)+1-mostScores):], s)
}

// Reject takes the candidate out of the running.
func (c *Candidate) Reject(reason string) {
	c.Status, c.Reason, c.Pinned, c.Changed = Rejected, reason, false, false
}

// Pin puts the candidate in the Top-N, whatever its score and whoever rejected it.
func (c *Candidate) Pin() {
	c.Status, c.Pinned, c.Demoted, c.Changed = Top, true, false, c.Changed || len(c.History) == 0
}

// Criticised takes in a critique, and reports whether it says anything new.
func (c *Candidate) Criticised(critique Critique) (news bool) {
	news = c.Critique == nil || c.Critique.Hash != critique.Hash || c.Critique.Rejects != critique.Rejects
	c.Critique = &critique
	if critique.Rejects && !c.Pinned {
		c.Reject("the critic rejected it: " + strings.Join(critique.Findings, "; "))
	}
	return news
}

// pilotStake is what a pilot's result adds to, or takes from, its candidate's score.
const pilotStake = 10

// Piloted takes in how the candidate's pilot ended. One that was stopped, or whose agents were
// down, says nothing of the idea.
func (c *Candidate) Piloted(state policy.State, commit string, now time.Time) {
	c.Pilot = &Pilot{TaskID: c.Pilot.TaskID, State: state, Commit: commit}
	if state == policy.Failed || state == policy.Cancelled || c.Status == Rejected {
		return
	}
	score := Score{TS: now, Score: c.Score - pilotStake, Reason: "its pilot ended " + string(state), TaskID: c.Pilot.TaskID}
	if state == policy.Complete {
		score.Score = c.Score + pilotStake
	}
	c.Rescore(score)
	c.Changed, c.Demoted = true, state == policy.RejectedDiminishing
}

// identity is the same for titles that differ only in case, spacing and punctuation.
func identity(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, title)
}
