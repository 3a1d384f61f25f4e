package lanes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"dogged/internal/config"
	"dogged/internal/intake"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
)

// mostVerifications is how many pending verifications one task of lane 9 takes.
const mostVerifications = 20

// Start adds a lane's task to the ledger, and spends what it works on, once for a key. It returns
// the task's id.
func Start(ctx context.Context, desk intake.Desk, key string, sweep int64, lane policy.Lane, s policy.Situation) (id string, err error) {
	job, base := jobOf(lane, s), ""
	if lane == policy.LanePilot {
		id = "pilot-" + job.CandidateID
		base, err = desk.Repo.Resolve(ctx, desk.Config.Defaults.Base)
	} else {
		id, err = freeID(desk.Ledger, lane, sweep)
	}
	if err != nil {
		return "", err
	}
	return desk.Ledger.ChangeFactory(key, func(c *ledger.Change) (string, error) {
		candidate := c.Portfolio.Find(job.CandidateID)
		spec := specOf(desk.Config, job, candidate)
		spec.ID = id
		profile := desk.Config.ProfileOf(spec.Class)
		c.AddTask(ledger.NewTask{
			Definition:  ledger.Definition{Spec: spec, BaseCommit: base, Job: job},
			ContentHash: key, Profile: profile, Budget: desk.Config.Profiles.Of(profile).MaxIterations,
		}, s.Now)
		c.Started(lane, s)
		switch lane {
		case policy.LanePilot:
			candidate.Pilot = &portfolio.Pilot{TaskID: id}
		case policy.LaneVerification:
			pending := c.VerificationsOf("")
			for _, v := range pending[:min(len(pending), mostVerifications)] {
				v.TaskID = id
				c.PutVerification(&v)
			}
		}
		return id, nil
	})
}

func jobOf(lane policy.Lane, s policy.Situation) task.Job {
	job := task.Job{Lane: lane}
	switch lane {
	case policy.LaneCritic:
		job.CandidateID = cmp.Or(s.Uncriticised, s.Board.Seeds.Critique)
	case policy.LanePilot:
		job.CandidateID = s.Unpiloted
	case policy.LaneDiscovery:
		if s.Theme == s.Board.Theme { // a seed of an earlier theme leads astray
			job.Seed = s.Board.Seeds.Theme
		}
	}
	return job
}

func freeID(l *ledger.Ledger, lane policy.Lane, sweep int64) (string, error) {
	first := fmt.Sprintf("sweep%d-%s", sweep, policy.Slug(lane.Name()))
	for id, n := first, 2; ; id, n = fmt.Sprintf("%s-%d", first, n), n+1 {
		if _, err := l.Task(id); errors.Is(err, ledger.ErrNotFound) {
			return id, nil
		} else if err != nil {
			return "", err
		}
	}
}

// specOf leaves out the defaults that are about the user's own work: checks, setup, and above all
// the files to copy, which tend to be secrets.
func specOf(cfg *config.Config, job task.Job, candidate *portfolio.Candidate) task.Spec {
	defaults := cfg.Defaults
	spec := task.Spec{Goal: job.Lane.Name(), Class: job.Lane.Class(), Priority: policy.Low, Timeout: defaults.Timeout, Routing: defaults.Routing}
	if candidate != nil {
		spec.Goal += ": " + candidate.Title
	}
	if job.Lane == policy.LanePilot {
		spec.Goal = fmt.Sprintf("Pilot: %s\n\n%s\n\nBuild the smallest version that shows whether this idea works. Keep it in one new folder, "+
			"and run it on dummy data, with no account, key, payment or network.", candidate.Title, candidate.Summary)
		spec.Review, spec.Protect, spec.Allow, spec.MaxCostUSD = defaults.Review, defaults.Protect, defaults.Allow, defaults.MaxCostUSD
	}
	return spec
}

// Designed returns a pilot's definition with the commander's plan and checks in it.
func Designed(d ledger.Definition, design task.Design) ledger.Definition {
	d.Job.Design, d.Spec.Checks = &design, design.Checks
	if design.Plan != "" {
		d.Spec.Goal += "\n\nThe commander's design:\n\n" + design.Plan
	}
	if design.Page != "" {
		d.Spec.Goal += fmt.Sprintf("\n\nIn a browser, the static page %s must show the text %q.", design.Page, design.Expect)
	}
	return d
}

// Ended takes in the end of a lane's task. A routine one that completed has stored its own result.
func Ended(c *ledger.Change, job task.Job, r ledger.Record, settings config.Factory) {
	switch {
	case r.State == policy.Failed, r.State != policy.Complete && job.Lane.Routine():
		c.Finished(job.Lane, policy.DidNotFinish, settings.RestLengths(), r.Now)
	case job.Lane == policy.LanePilot:
		c.Finished(job.Lane, policy.FoundSomething, nil, r.Now)
	}
	dropVerifications(c, r.TaskID, r.State, r.Now)
	if candidate := c.Portfolio.Find(job.CandidateID); candidate != nil && job.Lane == policy.LanePilot {
		candidate.Piloted(r.State, r.Commit, r.Now)
		c.Portfolio.Rank(settings.TopN, settings.Watchlist)
	}
	if job.Design != nil && r.State == policy.Complete {
		c.PutVerification(&task.Verification{
			TS: r.Now, URL: job.Design.Page, Expect: job.Design.Expect, PilotID: r.TaskID, PilotCommit: r.Commit, Status: task.VerificationPending,
		})
	}
}

func dropVerifications(c *ledger.Change, taskID string, state policy.State, now time.Time) {
	for _, v := range c.VerificationsOf(taskID) {
		if v.Status == task.VerificationPending || v.Status == task.VerificationDeferred {
			v.TS, v.Status, v.Detail = now, task.VerificationDropped, "its task ended "+string(state)
			c.PutVerification(&v)
		}
	}
}
