package agent

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"dogged/internal/policy"
)

func TestWhenARunIsStopped(t *testing.T) {
	const second = time.Second
	type timeline map[int]event // by the second
	var (
		refused  = event{what: retrying, complaint: complaint{trigger: policy.ConnectionError}}
		limited  = event{what: retrying, complaint: complaint{status: 429}}
		sleeping = event{what: retrying, complaint: complaint{status: 429, hidesWait: true}}
		farReset = event{what: retrying, complaint: complaint{status: 429, retryAfter: "3600"}}
		speaks   = event{what: said, text: "hello"}
	)
	for name, c := range map[string]struct {
		events timeline
		ready  policy.Trigger
		want   string
		after  time.Duration
	}{
		"fallback ready":               {timeline{1: limited}, policy.RateLimit, "rate_limit", second},
		"fallback for another trigger": {timeline{1: limited, 3: speaks}, policy.ConnectionError, "silence", 303 * second},
		"refused again and again":      {timeline{0: refused, 4: refused, 8: refused}, "", "connection_error", 8 * second},
		"one drop, then a long think":  {timeline{0: refused, 200: speaks}, "", "silence", 500 * second},
		"answers between limits":       {timeline{0: limited, 30: speaks, 50: limited, 51: speaks}, "", "silence", 351 * second},
		"limited again and again":      {timeline{0: limited, 30: limited, 50: limited}, "", "rate_limit", 50 * second},
		"asleep for an unknown time":   {timeline{0: sleeping}, "", "rate_limit", limitPatience},
		"far reset":                    {timeline{2: farReset}, "", "rate_limit", 2 * second},
		"never answered":               {timeline{0: {what: modelSet, text: "m"}}, "", "connection_error", 300 * second},
		"long tool":                    {timeline{0: {what: toolBegan, id: "1"}, 600: {what: toolEnded, id: "1"}}, "", "silence", 900 * second},
		"result but no exit":           {timeline{1: {what: finished}}, "", "done", second + exitGrace},
	} {
		t.Run(name, func(t *testing.T) {
			req := Request{SilenceLimit: 300 * second, FallbackReady: []policy.Trigger{c.ready}}
			log := newTranscript(newDetector(req))
			var reason *stop
			var now, quiet time.Duration
			for ; now < time.Hour; now, quiet = now+second, quiet+second {
				if e, ok := c.events[int(now/second)]; ok {
					log.add([]event{e}, wednesdayNoon.Add(now))
					quiet = 0
				}
				if reason = log.reasonToStop(req, wednesdayNoon.Add(now), quiet); reason != nil {
					break
				}
			}
			assert.Equal(t, c.after, now)
			got := "done"
			if reason.Outage != nil {
				got = string(reason.Outage.Trigger)
			} else if reason.Silence != "" {
				got = "silence"
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestTimestampsOrderStderrAgainstStdout(t *testing.T) {
	log := newTranscript(newDetector(Request{}))
	log.add([]event{{what: retrying, complaint: complaint{status: 429}, at: wednesdayNoon}}, wednesdayNoon)
	log.add([]event{{what: said, at: wednesdayNoon.Add(-time.Second)}}, wednesdayNoon)
	assert.NotNil(t, log.streak, "an earlier answer says nothing about this limit")
	log.add([]event{{what: said, at: wednesdayNoon.Add(time.Second)}}, wednesdayNoon)
	assert.Nil(t, log.streak)
}

func TestClaudeLimitEvents(t *testing.T) {
	for info, isLimit := range map[string]bool{
		`{"status":"rejected","resetsAt":1778565600,"overageStatus":"rejected","isUsingOverage":false}`: true,
		`{"status":"allowed","resetsAt":1774447200,"overageStatus":"rejected","isUsingOverage":false}`:  false,
		`{"status":"rejected","resetsAt":1778565600,"overageStatus":"allowed","isUsingOverage":true}`:   false,
	} {
		events := claude{}.decode([]byte(`{"type":"rate_limit_event","rate_limit_info":` + info + `}`))
		assert.Equal(t, isLimit, len(events) == 1, info)
	}
}
