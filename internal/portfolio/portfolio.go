package portfolio

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// The most characters of a candidate's title and summary.
const (
	MaxTitle   = 200
	MaxSummary = 2_000
)

// mostRejected is how many rejected candidates are kept, so that they are not found again.
const mostRejected = 300

// Portfolio is all the candidates: the Top-N, the new, the watchlist, and the rejected.
type Portfolio []*Candidate

// Find returns the candidate with this id, or nil.
func (p Portfolio) Find(id string) *Candidate {
	return p.first(func(c *Candidate) bool { return c.ID == id })
}

// Get is Find for an id that a person gave.
func (p Portfolio) Get(id string) (*Candidate, error) {
	if c := p.Find(id); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("there is no candidate %q: `dogged portfolio` lists them", id)
}

func (p Portfolio) first(matches func(*Candidate) bool) *Candidate {
	if i := slices.IndexFunc(p, matches); i >= 0 {
		return p[i]
	}
	return nil
}

// Where returns the candidates that match, in order.
func (p Portfolio) Where(matches func(*Candidate) bool) Portfolio {
	return slices.DeleteFunc(slices.Clone(p), func(c *Candidate) bool { return !matches(c) })
}

// With returns the candidates of one status, in order.
func (p Portfolio) With(status Status) Portfolio {
	return p.Where(func(c *Candidate) bool { return c.Status == status })
}

// Idea is a candidate as it is proposed.
type Idea struct {
	Title    string     `json:"title"`
	Summary  string     `json:"summary"`
	Evidence []Evidence `json:"evidence"`
}

// Add makes a candidate of an idea, unless it is a duplicate: it then returns the earlier one.
func (p *Portfolio) Add(idea Idea, source string, now time.Time) (c *Candidate, added bool) {
	if twin := p.first(func(c *Candidate) bool { return identity(c.Title) == identity(idea.Title) }); twin != nil {
		return twin, false
	}
	c = &Candidate{
		Title: idea.Title, Summary: idea.Summary, Status: New, Changed: true,
		History: []Score{}, Evidence: append([]Evidence{}, idea.Evidence...), Source: source, Added: now,
	}
	for c.ID == "" || p.Find(c.ID) != nil {
		c.ID = task.NewID(idea.Title)
	}
	*p = append(*p, c)
	return c, true
}

// Rank fills the Top-N and the watchlist by score, rejects what fits in neither, and puts the
// portfolio in order.
func (p *Portfolio) Rank(topN, watchlist int) {
	ranked := p.Where(func(c *Candidate) bool { return c.Status != Rejected && (c.Pinned || len(c.History) > 0) })
	slices.SortStableFunc(ranked, func(a, b *Candidate) int {
		return cmp.Or(cmp.Compare(a.tier(), b.tier()), cmp.Compare(b.Score, a.Score), a.Added.Compare(b.Added))
	})
	for _, c := range *p {
		c.Rank, c.Validated = 0, false
	}
	watched := 0
	for i, c := range ranked {
		switch {
		case c.Pinned || (i < topN && !c.Demoted):
			c.Status, c.Rank, c.Validated = Top, i+1, c.Critique != nil && !c.Critique.Rejects
		case watched < watchlist:
			c.Status, c.Rank = Watchlist, i+1
			watched++
		default:
			c.Reject("it fell off the watchlist")
		}
	}
	rejected := p.With(Rejected)
	slices.SortStableFunc(rejected, func(a, b *Candidate) int { return b.Added.Compare(a.Added) })
	*p = slices.Concat(ranked.With(Top), p.With(New), ranked.With(Watchlist), rejected[:min(len(rejected), mostRejected)])
}

func (c *Candidate) tier() int {
	switch {
	case c.Pinned:
		return 0
	case c.Demoted:
		return 2
	default:
		return 1
	}
}

// Inputs returns what a ranked portfolio gives lanes 1, 3 and 6 to do.
func (p Portfolio) Inputs() (in policy.Inputs) {
	in.Unscored = len(p.Where(func(c *Candidate) bool { return c.Changed }))
	var oldest time.Time
	for _, c := range p.With(Top) {
		if c.Critique == nil || c.Critique.Hash != c.Hash() {
			in.Uncriticised = cmp.Or(in.Uncriticised, c.ID)
		} else if in.OldestCritique == "" || c.Critique.TS.Before(oldest) {
			in.OldestCritique, oldest = c.ID, c.Critique.TS
		}
		if c.Validated && c.Pilot == nil {
			in.Unpiloted = cmp.Or(in.Unpiloted, c.ID)
		}
	}
	return in
}
