package prompt

import (
	"regexp"
	"slices"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// How much a Memory keeps. These bound a prompt, and a workflow's history with it.
const (
	mostLessons   = 12
	mostLearnings = 20
	mostPlans     = 12
	mostNotes     = 8
	mostNotices   = 8
	lessonLength  = 400
	planLength    = 600
)

// Brief is all that an agent may be told of a task.
type Brief struct {
	Spec task.Spec `json:"spec"`
	Memory

	Iteration  int    `json:"iteration"`
	Budget     int    `json:"budget"`
	ApproachID string `json:"approach_id"`
	Plan       string `json:"plan,omitempty"`

	Score    *float64         `json:"score,omitempty"`
	Best     *float64         `json:"best,omitempty"`
	Findings []policy.Finding `json:"findings,omitempty"`

	// Stuck tells the critic why it is asked for a decision.
	Stuck string `json:"stuck,omitempty"`
	// Outcome tells the reporter how the task ends.
	Outcome task.Outcome `json:"outcome,omitzero"`
	// Work is read from git where the agent runs, so it is in no history.
	Work Work `json:"-"`
	// Guidance comes with the run's admission.
	Guidance Guidance `json:"-"`
}

// Guidance is what the workspace has learned, for one role's prompts.
type Guidance struct {
	Text      string   `json:"text,omitempty"`
	Learnings []string `json:"learnings,omitempty"`
}

// Work is what a task has changed.
type Work struct {
	Files []string
	// Tests are the test files that were changed or deleted.
	Tests []string
	Diff  string
	// Partial says that the diff or the list of files is cut short.
	Partial bool
}

// Memory is what a task carries from one prompt to the next.
type Memory struct {
	// Lessons are the latest iterations, and Learnings what all of them taught.
	Lessons      []Lesson           `json:"lessons,omitempty"`
	Learnings    []string           `json:"learnings,omitempty"`
	Plans        []PastPlan         `json:"plans,omitempty"`
	AntiPatterns []task.AntiPattern `json:"antipatterns,omitempty"`
	Failing      []task.CheckResult `json:"failing,omitempty"`
	// Notes come from a person, and hold for the rest of the task.
	Notes []string `json:"notes,omitempty"`
	// Notices come from Dogged, and hold for the next iteration.
	Notices []string `json:"notices,omitempty"`
	// Advice is the critic's reason for a replan.
	Advice string `json:"advice,omitempty"`
}

// Lesson is one iteration in brief.
type Lesson struct {
	Iteration  int            `json:"iteration"`
	ApproachID string         `json:"approach_id"`
	Verdict    policy.Verdict `json:"verdict"`
	Note       string         `json:"note,omitempty"`
}

// PastPlan is an approach that is over.
type PastPlan struct {
	ID      string `json:"id"`
	Slug    string `json:"slug"`
	Plan    string `json:"plan,omitempty"`
	Failure string `json:"failure"`
}

// AddAttempt remembers an iteration.
func (m *Memory) AddAttempt(a task.Attempt) {
	m.Lessons = keep(mostLessons, m.Lessons, Lesson{a.Iteration, a.ApproachID, a.Verdict, task.Clip(a.Note, lessonLength)})
	if learning := task.Clip(a.Learning, lessonLength); learning != "" && !slices.Contains(m.Learnings, learning) {
		m.Learnings = keep(mostLearnings, m.Learnings, learning)
	}
}

// AddPlan remembers an approach, and how it ended.
func (m *Memory) AddPlan(a policy.Approach, failure string) {
	m.Plans = keep(mostPlans, m.Plans, PastPlan{a.ID(), a.Slug, task.Clip(a.Plan, planLength), failure})
}

// AddNote remembers what a person said, if anything.
func (m *Memory) AddNote(note string) {
	if strings.TrimSpace(note) != "" {
		m.Notes = keep(mostNotes, m.Notes, note)
	}
}

// AddNotice leaves word for the executor's next run.
func (m *Memory) AddNotice(notice string) { m.Notices = keep(mostNotices, m.Notices, notice) }

func keep[T any](most int, items []T, item T) []T {
	return append(slices.Clone(items[max(0, len(items)+1-most):]), item)
}

var (
	quoted    = regexp.MustCompile(`'[^']*'|"(?:[^"\\]|\\.)*"|\d*[<>]&\d`)
	separator = regexp.MustCompile("[;&|\n(){}`]")
	program   = regexp.MustCompile(`^[\w./][\w./+-]*$`)
	prefixes  = []string{"!", "if", "then", "elif", "else", "while", "until", "do", "time", "env", "exec"}
	keywords  = []string{"fi", "done", "esac", "for", "case"}
)

// Allowed returns the command prefixes that the executor may run: the programs named in the
// task's checks, metric and setup, and its allow list.
func (b Brief) Allowed() []string {
	var allowed []string
	for _, command := range slices.Concat(b.Spec.Checks, []string{b.Spec.Metric, b.Spec.Setup}) {
		for _, simple := range separator.Split(quoted.ReplaceAllString(command, `""`), -1) {
			words := slices.DeleteFunc(strings.Fields(simple), func(word string) bool {
				return slices.Contains(prefixes, word) || strings.Contains(word, "=")
			})
			if len(words) > 0 && program.MatchString(words[0]) && !slices.Contains(keywords, words[0]) {
				allowed = append(allowed, words[0])
			}
		}
	}
	allowed = append(allowed, b.Spec.Allow...)
	slices.Sort(allowed)
	return slices.Compact(allowed)
}
