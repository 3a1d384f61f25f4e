package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/proc"
)

// maxErrorOutput is how much of the end of stderr is read for a cause.
const maxErrorOutput = 32 << 10

// ended is a run that is over, with all that it left behind.
type ended struct {
	*transcript
	req  Request
	exit proc.Exit
	// stdout is empty if it held events. Both are tails.
	stdout, stderr string
}

func (e ended) result() Result {
	result := Result{
		Message: lastOf(cmp.Or(string(e.message), e.stdout)),
		Usage:   e.usage, Model: cmp.Or(e.model, e.req.Config.Model), Family: e.req.Config.familyOf(e.model),
		Denied: e.denied, Started: e.exit.Started.UTC(), Ended: e.exit.Ended.UTC(),
	}
	switch e.exit.Ending {
	case proc.NotStarted:
		result.NotStarted, result.Failure = true, oneLine("could not start: "+e.exit.Detail)
	case proc.TooMuchOutput:
		result.Failure = oneLine("stopped: " + e.exit.Detail)
	case proc.TimedOut, proc.Stopped:
		reason := e.reasonStopped()
		result.Outage, result.Failure, result.TimedOut = reason.Outage, reason.Silence, reason.Silence != ""
		// The CLI's own last word, if it got to it, is the better informed.
		if e.failure != nil && reason.Silence == "" {
			if outage, failure := e.diagnose(); outage != nil || reason.Outage == nil {
				result.Outage, result.Failure = outage, failure
			}
		}
	default:
		if e.exit.Code != 0 || e.failure != nil {
			result.Outage, result.Failure = e.diagnose()
		} else if e.hasEvents && !e.finished {
			result.Failure = oneLine("ended without a final message: " + cmp.Or(e.stderrCause(), "no reason given"))
		}
	}
	return result
}

// reasonStopped treats the deadline as one more reason.
func (e ended) reasonStopped() stop {
	switch recorded := parse[stop]([]byte(e.exit.Detail)); {
	case recorded != stop{}:
		return recorded
	case e.finished, e.failure != nil && e.exit.Ending == proc.Stopped:
		return stop{}
	case e.streak != nil:
		return stop{Outage: &e.streak.outage}
	case e.req.Config.Kind != Command && !e.hasAnswered:
		return stop{Outage: unanswered(e.req.Timeout)}
	}
	return stop{Silence: fmt.Sprintf("timed out after %s", e.req.Timeout)}
}

// diagnose explains a failed run, as either an outage or a failure.
func (e ended) diagnose() (*policy.Outage, string) {
	report := e.detector.errorOnStdout(e.stdout)
	c := e.complaint(report)
	cause := oneLine(c.text)
	if c.raw || c.text == "" {
		cause = oneLine(cmp.Or(e.stderrCause(), report))
	}
	if e.exit.Ending == proc.Exited && e.exit.Code != 0 {
		cause = strings.TrimSuffix(fmt.Sprintf("exit code %d: %s", e.exit.Code, cause), ": ")
		if reader, ok := programs[e.req.Config.Kind].(exitReader); ok {
			c = reader.explain(c, e.exit.Code)
		}
		c.trigger = cmp.Or(e.detector.byExitCode(e.exit.Code), c.trigger)
	}
	cause = cmp.Or(cause, "failed, with no reason given")
	outage := e.detector.outage(c, e.exit.Ended)
	if outage == nil {
		return nil, cause
	}
	outage.Cause = cmp.Or(outage.Cause, cause)
	if outage.Trigger == policy.RateLimit && outage.ResetAt.IsZero() && e.streak != nil && e.streak.outage.ResetAt.After(e.exit.Ended) {
		outage.ResetAt = e.streak.outage.ResetAt
	}
	return outage, ""
}

// complaint is the best account of the failure: the CLI's verdict, else its
// last failed request, else its error output. Once a CLI has been answered, that
// output may be about trouble long past.
func (e ended) complaint(reportOnStdout string) complaint {
	switch {
	case e.failure != nil && (e.failure.text != "" || e.failure.trigger != ""):
		return *e.failure
	case e.lastRetry.text != "":
		return e.lastRetry
	case e.hasAnswered:
		return complaint{}
	}
	return complaint{text: reportOnStdout + "\n" + e.stderr, raw: true}
}

var errorWord = anyOf(`error|fatal|panic|fail|denied|not found`)

// stderrCause is the last line of stderr that sounds like an error, else just the last.
func (e ended) stderrCause() string {
	lines := e.detector.withoutEcho(e.stderr)
	for _, line := range slices.Backward(lines) {
		if errorWord().MatchString(line) && !stackFrame().MatchString(line) {
			return line
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return lines[len(lines)-1]
}
