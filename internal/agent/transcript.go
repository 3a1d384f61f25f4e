package agent

import (
	"cmp"
	"slices"
	"time"

	"dogged/internal/policy"
)

const (
	maxDenied    = 50
	maxOpenTools = 1000
)

// transcript is what a CLI's events add up to so far, in bounded memory.
type transcript struct {
	detector *detector

	model   string
	message []byte
	usage   Usage
	denied  []string
	// tools maps the id of each running tool to its description.
	tools map[string]string

	// hasEvents is false for plain output; hasAnswered is false until the model's server has been heard from.
	hasEvents, hasAnswered bool
	// continuing says that saidMore adds to message rather than starting a new one.
	continuing bool
	// progressAt is the CLI's own timestamp of the model's last sign of life.
	progressAt time.Time

	// What follows holds only since that sign of life.
	lastRetry complaint
	streak    *streak
	failure   *complaint
	finished  bool
}

// streak is a series of requests that met an outage, with no answer between them.
type streak struct {
	outage      policy.Outage
	first, last time.Time
	reportedAt  time.Time // by the CLI's own clock
	hidesWait   bool
}

func newTranscript(d *detector) *transcript {
	return &transcript{detector: d, tools: map[string]string{}}
}

// add takes in events that were seen at now.
func (t *transcript) add(events []event, now time.Time) {
	for _, e := range events {
		t.hasEvents = true
		switch e.what {
		case modelSet:
			t.model = cmp.Or(oneLine(e.text), t.model)
		case answered:
			t.progress(e)
		case said, saidMore:
			t.progress(e)
			t.say(e.text, e.what == saidMore)
		case toolBegan:
			t.progress(e)
			t.continuing = false
			if len(t.tools) < maxOpenTools {
				t.tools[oneLine(e.id)] = oneLine(e.text)
			}
		case toolEnded, toolDenied:
			t.endTool(e)
		case used:
			t.usage = Usage{t.usage.InputTokens + e.usage.InputTokens, t.usage.OutputTokens + e.usage.OutputTokens, t.usage.CostUSD + e.usage.CostUSD}
		case usedInAll:
			t.usage = e.usage
		case retrying:
			t.retry(e, now)
		case failed:
			t.fail(e.complaint)
		case finished:
			t.finish(e)
		}
	}
}

// progress forgets the trouble that came before e.
func (t *transcript) progress(e event) {
	t.hasAnswered, t.progressAt = true, e.at
	if t.streak == nil || !e.at.Before(t.streak.reportedAt) {
		t.lastRetry, t.streak = complaint{}, nil
	}
	t.failure, t.finished = nil, false
}

// finish does not undo a failure: only a new answer from the model does.
func (t *transcript) finish(e event) {
	if t.failure != nil && e.text == "" {
		return
	}
	t.progress(e)
	t.finished = true
	if e.text != "" {
		t.say(e.text, false)
	}
}

func (t *transcript) say(text string, more bool) {
	if !more || !t.continuing {
		t.message = t.message[:0]
	}
	t.continuing = more
	t.message = append(t.message, text...)
	if len(t.message) > 2*maxMessage {
		t.message = slices.Delete(t.message, 0, len(t.message)-maxMessage)
	}
}

func (t *transcript) endTool(e event) {
	id := oneLine(e.id)
	call := cmp.Or(oneLine(e.text), t.tools[id])
	delete(t.tools, id)
	if e.what == toolDenied && call != "" && len(t.denied) < maxDenied && !slices.Contains(t.denied, call) {
		t.denied = append(t.denied, call)
	}
}

func (t *transcript) retry(e event, now time.Time) {
	if e.at.Before(t.progressAt) {
		return
	}
	t.lastRetry = e.complaint
	outage := t.detector.outage(e.complaint, now)
	if outage == nil {
		t.streak = nil
		return
	}
	if t.streak == nil {
		t.streak = &streak{first: now}
	}
	if outage.ResetAt.IsZero() && outage.Trigger == policy.RateLimit {
		outage.ResetAt = t.streak.outage.ResetAt
	}
	t.streak.outage, t.streak.last, t.streak.reportedAt, t.streak.hidesWait = *outage, now, e.at, e.complaint.hidesWait
}

// fail merges c with what is known, since a CLI may spread one error over several events.
func (t *transcript) fail(c complaint) {
	if before := t.failure; before != nil {
		c.text, c.status, c.trigger = cmp.Or(c.text, before.text), cmp.Or(c.status, before.status), cmp.Or(c.trigger, before.trigger)
	}
	c.text, c.resetAt = cmp.Or(c.text, t.lastRetry.text), t.lastRetry.resetAt
	t.failure, t.finished = &c, false
}
