package dashboard

import (
	"fmt"
	"slices"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// plot is a task's score by iteration. Places are percentages of the drawing, so that it fits any
// width without its labels being scaled.
type plot struct {
	Title string
	// Top and Bottom label the scale.
	Top, Bottom float64
	Best        point
	Points      []point
}

type point struct {
	task.Attempt
	Value float64
	X, Y  string
	// Before is the point from which a line leads to this one; nil for an approach's first.
	Before *point
	// Labelled is set for as many iterations as fit along a phone's width.
	Labelled bool
}

// plotOf plots the metric or, without one, the checks that pass. It is nil if that shows no course.
func plotOf(detail export.Detail) *plot {
	p := &plot{Title: "Metric"}
	lowerIsBetter := detail.Spec.Metric != "" && detail.Spec.MetricDirection == policy.Down
	for _, attempt := range detail.Attempts {
		switch {
		case attempt.Metric != nil:
			p.Points = append(p.Points, point{Attempt: attempt, Value: *attempt.Metric})
		case detail.Spec.Metric == "" && attempt.ChecksTotal > 1:
			p.Title = "Checks passing"
			p.Points = append(p.Points, point{Attempt: attempt, Value: float64(attempt.ChecksPassed)})
		}
	}
	if len(p.Points) < 2 {
		return nil
	}
	p.place()
	best := p.Top
	if lowerIsBetter {
		best = p.Bottom
	}
	p.Best = p.Points[slices.IndexFunc(p.Points, func(at point) bool { return at.Value == best })]
	return p
}

func (p *plot) place() {
	const mostLabels = 12
	p.Top, p.Bottom = p.Points[0].Value, p.Points[0].Value
	for _, at := range p.Points {
		p.Top, p.Bottom = max(p.Top, at.Value), min(p.Bottom, at.Value)
	}
	first, last := p.Points[0].Iteration, p.Points[len(p.Points)-1].Iteration
	for i := range p.Points {
		at := &p.Points[i]
		at.X = percent(float64(at.Iteration-first), float64(last-first))
		at.Y = percent(p.Top-at.Value, p.Top-p.Bottom)
		at.Labelled = i%(1+len(p.Points)/mostLabels) == 0
		if i > 0 && p.Points[i-1].ApproachID == at.ApproachID {
			at.Before = &p.Points[i-1]
		}
	}
}

func percent(part, whole float64) string {
	if whole == 0 {
		return "50%"
	}
	return fmt.Sprintf("%.2f%%", 100*part/whole)
}
