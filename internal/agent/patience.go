package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"dogged/internal/policy"
)

const (
	// outagePatience and limitPatience are how long a CLI may go on failing when
	// there is no fallback. Past that, waiting is better done without a slot.
	outagePatience = 7 * time.Second
	limitPatience  = 45 * time.Second
	// exitGrace is how long a CLI may take to exit after giving its result.
	exitGrace = 5 * time.Second
)

// stop is Dogged's reason for ending a run. It is kept with the run, for
// whoever collects it. The zero value says that the CLI had given its result.
type stop struct {
	Outage  *policy.Outage `json:"outage,omitempty"`
	Silence string         `json:"silence,omitempty"`
}

// reasonToStop says whether to end the run now, after quiet with no output.
func (t *transcript) reasonToStop(req Request, now time.Time, quiet time.Duration) *stop {
	silent := req.SilenceLimit > 0 && quiet >= req.SilenceLimit && len(t.tools) == 0
	switch {
	case t.finished || t.failure != nil:
		if quiet >= exitGrace {
			return &stop{}
		}
	case t.streak != nil:
		if silent || slices.Contains(req.FallbackReady, t.streak.outage.Trigger) || t.streak.isHopeless(now) {
			return &stop{Outage: &t.streak.outage}
		}
	case silent && !t.hasAnswered:
		return &stop{Outage: unanswered(req.SilenceLimit)}
	case silent:
		return &stop{Silence: fmt.Sprintf("timed out after %s of silence with no tool running", req.SilenceLimit)}
	}
	return nil
}

func unanswered(waited time.Duration) *policy.Outage {
	return &policy.Outage{Trigger: policy.ConnectionError, Cause: fmt.Sprintf("no answer from the model's server in %s", waited)}
}

// isHopeless goes by failures rather than by the clock where it can, because
// the quiet after a failure may be a model thinking about the next request.
func (s *streak) isHopeless(now time.Time) bool {
	if s.outage.Trigger != policy.RateLimit {
		return s.last.Sub(s.first) >= outagePatience
	}
	if s.outage.ResetAt.Sub(s.first) > limitPatience || s.last.Sub(s.first) >= limitPatience {
		return true
	}
	return s.hidesWait && now.Sub(s.last) >= limitPatience
}

func (s stop) encode() string {
	encoded, _ := json.Marshal(s) // Strings and a near time always encode.
	return string(encoded)
}
