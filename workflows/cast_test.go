package workflows

import (
	"context"
	"fmt"
	"strings"

	sdkactivity "go.temporal.io/sdk/activity"

	"dogged/activities"
	"dogged/internal/policy"
	"dogged/internal/reply"
	"dogged/internal/task"
	"dogged/internal/workbench"
	"dogged/internal/worktree"
)

// cast stands in for activities.Agents with scripted agents.
type cast struct {
	// script has a letter for each executor run, and the last repeats: s stalls, i improves, m moves
	// without gain, p passes the checks, x crashes, and a asks leave for a command.
	script string
	// reviews has a letter for each review, the id of its blocking finding. After them, reviews pass.
	reviews string
	// slugs name the commander's first plans, where "" is no plan. After them, each is new.
	slugs                           []string
	uncontrollable, givesUp, unsure bool
	costUSD                         float64
	// mishap may take the place of a call, which it knows by its step and how many those have been.
	mishap func(step string, nth int) (*activities.Called, error)

	calls      []cameo
	iterations []activities.Iteration
	trees      int
}

// cameo is one call that the cast got.
type cameo struct {
	step string
	activities.Call
}

func (c *cast) steps() string {
	steps := make([]string, len(c.calls))
	for i, call := range c.calls {
		steps[i] = call.step
	}
	return strings.Join(steps, " ")
}

func (c *cast) callsOf(step string) (calls []activities.Call) {
	for _, call := range c.calls {
		if call.step == step {
			calls = append(calls, call.Call)
		}
	}
	return calls
}

// instead gives one call a refusal or a halt.
func (c *cast) instead(step string, nth int, called activities.Called) {
	c.mishap = func(s string, n int) (*activities.Called, error) {
		if s == step && n == nth {
			return &called, nil
		}
		return nil, nil
	}
}

// hang makes the first call of a step do something, and never return.
func (c *cast) hang(step string, meanwhile func()) {
	c.mishap = func(s string, _ int) (*activities.Called, error) {
		if s != step {
			return nil, nil
		}
		meanwhile()
		return nil, sdkactivity.ErrResultPending
	}
}

func playPart[T any](c *cast, step string, call activities.Call, part func() T) (activities.Result[T], error) {
	c.calls = append(c.calls, cameo{step, call})
	if c.mishap != nil {
		if called, err := c.mishap(step, len(c.callsOf(step))); err != nil {
			return activities.Result[T]{}, err
		} else if called != nil {
			return activities.Result[T]{Called: *called}, nil
		}
	}
	called := activities.Called{Agent: "script", Family: "scripted", Families: []string{"scripted"}, CostUSD: c.costUSD}
	return activities.Result[T]{Called: called, Value: part()}, nil
}

func (c *cast) Iterate(_ context.Context, in activities.Iteration) (activities.Result[activities.Iterated], error) {
	return playPart(c, string(in.Step), in.Call, func() (out activities.Iterated) {
		letter := c.script[min(len(c.iterations), len(c.script)-1)]
		c.iterations = append(c.iterations, in)
		out.Head = in.Head
		if in.Head.Commit == "" {
			out.Head = worktree.Snapshot{Commit: "base", Tree: "base"}
			baseline := policy.Checkpoint{Commit: "base", Tree: "base", Passed: []bool{false}, Output: "base"}
			out.Baseline = &activities.Baseline{Measurement: workbench.Measurement{Checkpoint: baseline}}
		} else if in.RestartFrom.Commit != "" {
			out.Head = in.RestartFrom
		}
		c.act(letter, in.MayAskLeave, &out)
		return out
	})
}

func (c *cast) act(letter byte, mayAskLeave bool, out *activities.Iterated) {
	if letter == 'a' && mayAskLeave {
		out.Request = &task.Request{Reason: "to publish", Command: "npm publish"}
		return
	}
	if strings.IndexByte("imp", letter) >= 0 {
		c.trees++
		out.Head = worktree.Snapshot{Commit: fmt.Sprint("commit-", c.trees), Tree: fmt.Sprint("tree-", c.trees)}
	}
	point := policy.Checkpoint{Commit: out.Head.Commit, Tree: out.Head.Tree, Passed: []bool{letter == 'p'}, Output: "base"}
	if letter == 'i' {
		point.Output = point.Tree
	}
	out.Iteration = policy.Iteration{Checkpoint: point, Crashed: letter == 'x', GaveUp: letter == 'a'}
}

func (c *cast) Review(_ context.Context, call activities.Call) (activities.Result[activities.Reviewed], error) {
	return playPart(c, "review", call, func() activities.Reviewed {
		if c.reviews == "" {
			return activities.Reviewed{Review: reply.Review{Verdict: reply.Pass}}
		}
		finding := policy.Finding{ID: c.reviews[:1], Severity: policy.Major}
		c.reviews = c.reviews[1:]
		return activities.Reviewed{Review: reply.Review{Verdict: reply.Reject, Findings: []policy.Finding{finding}}}
	})
}

func (c *cast) Replan(_ context.Context, call activities.Call) (activities.Result[policy.Plan], error) {
	return playPart(c, "replan", call, func() policy.Plan {
		slug := "after-" + call.Brief.ApproachID
		if len(c.slugs) > 0 {
			slug, c.slugs = c.slugs[0], c.slugs[1:]
		}
		return policy.Plan{Text: slug, Slug: slug}
	})
}

func (c *cast) AssessBlocker(_ context.Context, call activities.Call) (activities.Result[reply.Blocker], error) {
	return playPart(c, "blocker", call, func() reply.Blocker { return reply.Blocker{Uncontrollable: &c.uncontrollable, Reason: "no API key"} })
}

func (c *cast) Critic(_ context.Context, call activities.Call) (activities.Result[reply.Diminishing], error) {
	return playPart(c, "critic", call, func() reply.Diminishing {
		if c.givesUp {
			return reply.Diminishing{Decision: reply.GiveUp, Reason: "hopeless"}
		}
		return reply.Diminishing{Decision: reply.ForceReplan, Reason: "try a lexer"}
	})
}

func (c *cast) Report(_ context.Context, call activities.Call) (activities.Result[reply.Report], error) {
	return playPart(c, "report", call, func() reply.Report { return reply.Report{Summary: "it ended " + string(call.Brief.Outcome.State)} })
}

func (c *cast) Perform(_ context.Context, act activities.Act) (activities.Result[activities.Performed], error) {
	return playPart(c, "perform", act.Call, func() activities.Performed {
		return activities.Performed{Unsure: c.unsure, Results: []task.CheckResult{{Command: act.Request.Command, Output: "published"}}}
	})
}
