package agent

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"dogged/internal/policy"
)

// complaint is an error that an agent reported, as opposed to anything a model said.
type complaint struct {
	text string
	// raw says that text is a program's whole error output, of which only a line will be the cause.
	raw    bool
	status int // HTTP status, if known
	// trigger is set where the CLI's own error code settles the matter.
	trigger policy.Trigger
	// resetAt and retryAfter (the header's value) are set where the error has them as fields.
	resetAt    time.Time
	retryAfter string
	// hidesWait says that the CLI may now be sleeping for a time that it does not show.
	hidesWait bool
}

// detector tells outages from other failures, for every kind.
type detector struct {
	prompt     string
	zone       *time.Location // of clock times that name none
	overridden []rule
	presets    []preset
}

// rule is a user's Detection, compiled.
type rule struct {
	trigger   policy.Trigger
	exitCodes []int
	patterns  []*regexp.Regexp
}

type preset struct {
	trigger policy.Trigger
	wording func() *regexp.Regexp
}

// newDetector needs a valid config.
func newDetector(req Request) *detector {
	d := &detector{prompt: req.Prompt, zone: time.Local, presets: []preset{
		// In this order, since a limit or a refused key is often wrapped in a transport error.
		{policy.RateLimit, rateLimitWording}, {policy.AuthError, authWording}, {policy.RateLimit, overloadWording}, {policy.ConnectionError, connectionWording},
	}}
	if name := req.getenv("TZ"); name != "" {
		d.zone = zoneNamed(name, time.Local)
	}
	d.override(policy.RateLimit, req.Config.RateLimitDetection)
	d.override(policy.ConnectionError, req.Config.ConnectionErrorDetection)
	return d
}

func (d *detector) override(trigger policy.Trigger, detection *Detection) {
	if detection == nil {
		return
	}
	r := rule{trigger: trigger, exitCodes: detection.ExitCodes}
	for _, pattern := range detection.Patterns {
		r.patterns = append(r.patterns, regexp.MustCompile("(?i)"+pattern))
	}
	d.overridden = append(d.overridden, r)
	if detection.Patterns != nil {
		d.presets = slices.DeleteFunc(d.presets, func(p preset) bool { return p.trigger == trigger })
	}
}

// outage classifies a complaint made at the given time. It is nil for an ordinary failure.
func (d *detector) outage(c complaint, at time.Time) *policy.Outage {
	lines := d.withoutEcho(c.text)
	cause, trigger := lastMatch(lines, d.byUsersPattern)
	if trigger == "" {
		cause, trigger = lastMatch(lines, d.byWording)
		trigger = cmp.Or(c.trigger, byStatus(c.status, trigger))
	}
	if trigger == "" {
		return nil
	}
	if !c.raw {
		cause = c.text
	}
	outage := &policy.Outage{Trigger: trigger, Cause: oneLine(cmp.Or(cause, http.StatusText(c.status)))}
	if trigger == policy.RateLimit {
		outage.ResetAt = d.reset(c, lines, at).UTC()
	}
	return outage
}

// reset prefers what a field says to what the text does, and a later line to an earlier one.
func (d *detector) reset(c complaint, lines []string, at time.Time) time.Time {
	if !c.resetAt.IsZero() {
		return c.resetAt
	}
	for _, line := range slices.Backward(append(lines, "retry-after: "+c.retryAfter)) {
		if reset := parseReset(line, at.In(d.zone)); !reset.IsZero() {
			return reset
		}
	}
	return time.Time{}
}

// byExitCode is the trigger that the user has given to code, if any.
func (d *detector) byExitCode(code int) policy.Trigger {
	for _, r := range d.overridden {
		if slices.Contains(r.exitCodes, code) {
			return r.trigger
		}
	}
	return ""
}

func (d *detector) byUsersPattern(line string) policy.Trigger {
	for _, r := range d.overridden {
		if slices.ContainsFunc(r.patterns, func(p *regexp.Regexp) bool { return p.MatchString(line) }) {
			return r.trigger
		}
	}
	return ""
}

func (d *detector) byWording(line string) policy.Trigger {
	if stackFrame().MatchString(line) || ownFaultWording().MatchString(line) {
		return ""
	}
	line = straightQuotes(line)
	for _, p := range d.presets {
		if p.wording().MatchString(line) {
			return p.trigger
		}
	}
	return ""
}

// stackFrame matches the lines of a trace, whose function and file names are not errors.
var stackFrame = anyOf(`^at \S.*:\d+\)?$`, `^File ".*", line \d+`)

// byStatus weighs an HTTP status against the trigger that the wording suggests.
func byStatus(status int, worded policy.Trigger) policy.Trigger {
	switch {
	case status == http.StatusUnauthorized:
		return policy.AuthError
	case status == http.StatusForbidden:
		return cmp.Or(worded, policy.AuthError)
	case status == http.StatusRequestTimeout:
		return policy.ConnectionError
	case status == http.StatusTooManyRequests, status == http.StatusPaymentRequired:
		return policy.RateLimit
	case status >= http.StatusInternalServerError:
		return cmp.Or(worded, policy.RateLimit)
	case status >= http.StatusBadRequest && worded == policy.ConnectionError:
		return "" // The server did answer.
	}
	return worded
}

func lastMatch(lines []string, classify func(string) policy.Trigger) (string, policy.Trigger) {
	for _, line := range slices.Backward(lines) {
		if trigger := classify(line); trigger != "" {
			return line, trigger
		}
	}
	return "", ""
}

// minEchoFragment is the length from which a line found inside the prompt is
// taken for a cut-off echo. A shorter one, such as "connection refused", may
// well be a real error that the goal happens to mention.
const minEchoFragment = 40

// withoutEcho splits text into its non-empty lines, less whatever repeats the prompt.
func (d *detector) withoutEcho(text string) []string {
	text = terminalCodes().ReplaceAllString(text, "")
	for line := range strings.Lines(d.prompt) {
		line = strings.TrimSpace(line)
		for _, echo := range []string{line, asInJSON(line)} {
			text = d.removeEcho(text, echo)
		}
	}
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && (len(line) < minEchoFragment || !strings.Contains(d.prompt, line)) {
			lines = append(lines, line)
		}
	}
	return lines
}

// removeEcho takes out only lines that could mislead, since removing one such as "." would garble the rest.
func (d *detector) removeEcho(text, echo string) string {
	if echo == "" || !strings.Contains(text, echo) || cmp.Or(d.byUsersPattern(echo), d.byWording(echo)) == "" {
		return text
	}
	return strings.ReplaceAll(text, echo, "")
}

func asInJSON(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted[1 : len(quoted)-1])
}

// maxErrorReport is the size past which stdout is an answer, whatever it starts with.
const maxErrorReport = 2 << 10

// errorOnStdout returns stdout if it is an error report and nothing else. Scripts
// print errors there, but so do models their answers.
func (d *detector) errorOnStdout(stdout string) string {
	if len(stdout) > maxErrorReport {
		return ""
	}
	lines := d.withoutEcho(stdout)
	if len(lines) == 0 || !errorReport().MatchString(straightQuotes(lines[0])) {
		return ""
	}
	return strings.Join(lines, "\n")
}
