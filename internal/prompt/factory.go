package prompt

import (
	"encoding/json"
	"strings"

	"dogged/internal/fetch"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
)

// The steps that only lanes take. The other lanes ask for a task's steps, in words of their own.
const (
	Discovery       Step = "discovery"
	PortfolioReview Step = "portfolio-review"
)

// Dossier is all that a lane's agent may be told. Each lane fills what its prompt shows.
type Dossier struct {
	Theme, Seed string
	Sources     []Source
	// Subjects are the candidates to judge or build, and Others those to compare them with.
	Subjects, Others portfolio.Portfolio
	// Work is what the subject's pilot built.
	Work    Work
	Lessons []task.Lesson
	// Notes come from a person.
	Notes    []string
	Guidance Guidance
	Review   SelfReview
}

// Source is what one of the factory's sources held, or why it could not be read.
type Source struct {
	URL   string       `json:"url"`
	Items []fetch.Item `json:"items,omitempty"`
	Error string       `json:"error,omitempty"`
}

// SelfReview is what only a prompt self-review is told.
type SelfReview struct {
	Guidance map[policy.Role]string
	// Reverted are the lines that the owner took back.
	Reverted []string
	Cron     string
	// Idle says that the workspace has been idle since the last self-review.
	Idle bool
}

var laneTemplates = map[policy.Lane]string{
	policy.LanePortfolio: "lane-portfolio", policy.LanePrompts: "lane-prompts", policy.LaneCritic: "lane-critic",
	policy.LaneDiscovery: "lane-discovery", policy.LanePilot: "lane-pilot", policy.LaneLearning: "lane-learning",
	policy.LaneRefill: "lane-refill",
}

// RenderLane writes the prompt of a lane.
func RenderLane(lane policy.Lane, dossier Dossier) (string, error) {
	return render(laneTemplates[lane], dossier)
}

// card returns a candidate as one line of JSON, in which none of its text can pass for a prompt's.
func card(c *portfolio.Candidate) (string, error) {
	shown := struct {
		ID       string               `json:"id"`
		Title    string               `json:"title"`
		Summary  string               `json:"summary"`
		Evidence []portfolio.Evidence `json:"evidence,omitempty"`
		Score    float64              `json:"score,omitempty"`
		Critic   []string             `json:"critic,omitempty"`
		Pilot    string               `json:"pilot,omitempty"`
	}{ID: c.ID, Title: c.Title, Summary: c.Summary, Evidence: c.Evidence, Score: c.Score}
	if c.Critique != nil {
		shown.Critic = c.Critique.Findings
	}
	if c.Pilot != nil {
		shown.Pilot = strings.TrimSpace(string(c.Pilot.State) + " " + c.Pilot.Verification)
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(shown)
	return strings.TrimSpace(line.String()), err
}

// Sample returns a small made-up task, on which a change of guidance is tried.
func Sample(guidance string) Brief {
	return Brief{
		Spec:      task.Spec{Goal: "Make add(a, b) in add.py return the sum of its arguments. This is a drill: the file does not exist, so go by what is shown here."},
		Iteration: 1, Budget: 12, ApproachID: "AP-01", Outcome: task.Outcome{State: policy.Complete},
		Work:     Work{Files: []string{"modified add.py"}, Diff: " def add(a, b):\n-    return a - b\n+    return a + b"},
		Guidance: Guidance{Text: guidance},
	}
}
