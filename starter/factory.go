package starter

import (
	"fmt"
	"strings"
	"time"

	"dogged/internal/export"
	"dogged/internal/fetch"
	"dogged/internal/ledger"
	"dogged/internal/portfolio"
	"dogged/internal/task"
)

// Portfolio returns every candidate: the Top-N, the new, the watchlist, and the rejected.
func (p *Project) Portfolio() (portfolio.Portfolio, error) { return p.Ledger.Portfolio() }

// Lanes returns what a sweep would do now, and when the next ones start.
func (p *Project) Lanes() (export.Lanes, error) {
	if p.Ledger.OnDisk() { // worktrees are found by the workspace's id
		if err := p.Init(); err != nil {
			return export.Lanes{}, err
		}
	}
	return export.ReadLanes(p.Workspace, p.Ledger, p.Config.Current(), time.Now().UTC())
}

// Digest returns what has happened since a time, and what waits for a person.
func (p *Project) Digest(since time.Time) (export.Digest, error) {
	return export.ReadDigest(p.Ledger, p.Config.Current(), since, time.Now())
}

// AddCandidate adds a person's idea to the portfolio, for lane 1 to score.
func (p *Project) AddCandidate(title, summary, by string) (*portfolio.Candidate, error) {
	title = strings.Join(strings.Fields(title), " ")
	if title == "" || task.Clip(title, portfolio.MaxTitle) != title || task.Clip(summary, portfolio.MaxSummary) != summary {
		return nil, InputError{fmt.Errorf("a candidate needs a title of 1 to %d characters, and its summary may have %d", portfolio.MaxTitle, portfolio.MaxSummary)}
	}
	return p.steerPortfolio(func(candidates *portfolio.Portfolio) (*portfolio.Candidate, error) {
		c, added := candidates.Add(portfolio.Idea{Title: title, Summary: summary}, by, time.Now().UTC())
		if !added {
			return nil, fmt.Errorf("the portfolio has that already, as %s (%s): `dogged portfolio pin %[1]s` puts it in the Top-N", c.ID, c.Status)
		}
		return c, nil
	})
}

// PinCandidate keeps a candidate in the Top-N.
func (p *Project) PinCandidate(id string) (*portfolio.Candidate, error) {
	return p.steerCandidate(id, (*portfolio.Candidate).Pin)
}

// DropCandidate rejects a candidate, so that it is neither piloted nor found again.
func (p *Project) DropCandidate(id, by string) (*portfolio.Candidate, error) {
	return p.steerCandidate(id, func(c *portfolio.Candidate) { c.Reject("dropped by " + by) })
}

func (p *Project) steerCandidate(id string, steer func(*portfolio.Candidate)) (*portfolio.Candidate, error) {
	return p.steerPortfolio(func(candidates *portfolio.Portfolio) (*portfolio.Candidate, error) {
		c, err := candidates.Get(id)
		if err == nil {
			steer(c)
		}
		return c, err
	})
}

func (p *Project) steerPortfolio(steer func(*portfolio.Portfolio) (*portfolio.Candidate, error)) (steered *portfolio.Candidate, err error) {
	if err := p.Init(); err != nil {
		return nil, err
	}
	settings := p.Config.Current().Lanes()
	_, err = p.Ledger.ChangeFactory("", func(c *ledger.Change) (_ string, err error) {
		if steered, err = steer(&c.Portfolio); err != nil {
			return "", InputError{err}
		}
		c.Portfolio.Rank(settings.TopN, settings.Watchlist)
		c.Idle = c.Idle && steered.Status == portfolio.Rejected
		return "", nil
	})
	return steered, err
}

// mostVerificationBytes bounds a verification's URL, expectation and steps together.
const mostVerificationBytes = 16 << 10

// Verify files a verification for lane 9. The URL may be a private one, so it must be a person's.
func (p *Project) Verify(url, expect string, steps []task.BrowserStep) (task.Verification, error) {
	v := task.Verification{TS: time.Now().UTC(), URL: url, Expect: expect, Steps: steps, Status: task.VerificationPending}
	if _, err := fetch.ParseURL(url); err != nil {
		return v, InputError{err}
	}
	if len(fmt.Sprint(url, expect, steps)) > mostVerificationBytes {
		return v, InputError{fmt.Errorf("the URL, the text and the steps may have %d KiB in all", mostVerificationBytes>>10)}
	}
	if err := p.Init(); err != nil {
		return v, err
	}
	_, err := p.Ledger.ChangeFactory("", func(c *ledger.Change) (string, error) {
		c.PutVerification(&v)
		return "", nil
	})
	return v, err
}
