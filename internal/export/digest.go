package export

import (
	_ "embed"
	"errors"
	"slices"
	"strings"
	"time"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
)

// DigestFile is lane 10's page, in its task's artifacts and in the data folder.
const DigestFile = "digest.md"

// DigestPeriod is how far back a digest looks by default.
const DigestPeriod = 24 * time.Hour

// digestRows is how many of its latest rows each of a digest's lists holds.
const digestRows = 50

// Digest is what happened while the owner was away, and what waits for them.
type Digest struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`

	PendingApprovals      []task.Approval `json:"pendingApprovals"`
	DeferredBrowserWrites []BrowserWrite  `json:"deferredBrowserWrites"`
	// AutoHandled is the trouble that Dogged got past, or set aside, without calling for a person.
	AutoHandled []task.Event `json:"autoHandledBlockers"`

	// Counts counts the users' tasks and pilots that changed in the period. Results are the latest
	// of those that ended.
	Counts  []ledger.StateCount `json:"counts"`
	Results []Result            `json:"results"`
	// Cycles are the lanes' results, but for the digests.
	Cycles        []task.Cycle        `json:"cycles"`
	Top           portfolio.Portfolio `json:"top"`
	Verifications []task.Verification `json:"verifications"`

	// Spend is by agent, and LaneSpend the lanes' part. Both count whole UTC days.
	Spend     []ledger.Spend `json:"spend"`
	LaneSpend policy.Usage   `json:"lane_spend"`

	Paused        bool `json:"paused"`
	WorkspaceIdle bool `json:"workspaceIdle"`
	// Cadence is a change of schedule that the prompt self-review proposes.
	Cadence  string      `json:"cadence_proposal,omitempty"`
	NextRuns []time.Time `json:"next_runs"`
}

// Result is a task that has ended.
type Result struct {
	ledger.Task
	Explanation
	Summary string `json:"summary"`
}

// ReadDigest reads the Digest of a period from the ledger.
func ReadDigest(l *ledger.Ledger, cfg *config.Config, since, now time.Time) (Digest, error) {
	d := Digest{Since: since.UTC(), Until: now.UTC(), NextRuns: cfg.Lanes().NextRuns(now, nextRuns)}
	var errs [8]error
	d.PendingApprovals, errs[0] = l.PendingApprovals(0)
	d.DeferredBrowserWrites = BrowserWrites(d.PendingApprovals)
	d.Counts, errs[1] = l.Counts(ledger.Filter{Since: since})
	d.Spend, errs[2] = l.SpendSince(since)
	d.Paused, errs[3] = l.Paused()
	d.Verifications, errs[4] = l.Verifications(since)
	errs[5], errs[6], errs[7] = d.readAutoHandled(l), d.readResults(l), d.readFactory(l)
	return d, errors.Join(errs[:]...)
}

func (d *Digest) readAutoHandled(l *ledger.Ledger) error {
	events, err := l.Log(d.Since, LogRows, task.EventBlockerTest, task.EventCriticDecision, task.EventAgentSwitch, task.EventApproachSkipped, task.EventReplan)
	events = slices.DeleteFunc(events, func(e task.Event) bool { return e.Verdict == task.VerdictEscalated })
	d.AutoHandled = events[max(0, len(events)-digestRows):]
	return err
}

func (d *Digest) readResults(l *ledger.Ledger) error {
	ended, err := l.Tasks(ledger.Filter{Phase: policy.Ended, Since: d.Since, Limit: digestRows})
	d.Results = make([]Result, len(ended))
	for i, t := range ended {
		report, reportErr := l.Report(t.ID)
		d.Results[i], err = Result{Task: t, Explanation: Explain(t), Summary: report.Summary}, errors.Join(err, reportErr)
	}
	return err
}

func (d *Digest) readFactory(l *ledger.Ledger) error {
	factory, factoryErr := l.Factory()
	d.WorkspaceIdle, d.Cadence = factory.Idle, factory.Cadence
	contenders, portfolioErr := l.Contenders()
	d.Top = contenders.With(portfolio.Top)
	cycles, cyclesErr := l.Cycles(0, LogRows)
	cycles = slices.DeleteFunc(cycles, func(c task.Cycle) bool { return c.Lane == policy.LaneDigest || c.TS.Before(d.Since) })
	d.Cycles = cycles[max(0, len(cycles)-digestRows):]
	pilot, others, err := l.LaneUsage(d.Since)
	d.LaneSpend = policy.LaneBudget{Pilot: pilot, Others: others}.Used()
	return errors.Join(factoryErr, portfolioErr, cyclesErr, err)
}

//go:embed digest.md.tmpl
var digestSource string

var (
	digestMarkdown = markdownTemplate(DigestFile, digestSource)
	digestText     = markdownTemplate(DigestFile, digestSource).Funcs(plainFuncs)
)

// Markdown renders the digest as a page, with times in UTC.
func (d Digest) Markdown() (string, error) {
	var page strings.Builder
	err := digestMarkdown.Execute(&page, d)
	return page.String(), err
}

// Text is Markdown for a terminal: nothing is escaped but control characters, and times are local.
func (d Digest) Text() (string, error) {
	var page strings.Builder
	err := digestText.Execute(&page, d)
	return page.String(), err
}
