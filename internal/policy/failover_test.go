package policy

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var outageTime = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func downFor(trigger Trigger, d time.Duration) Health {
	return Health{Trigger: trigger, Until: outageTime.Add(d), Strikes: 1}
}

// answerOf words an admission: the agent, the state and the wait, or that the task fails.
func answerOf(a Application) string {
	a.Now = outageTime
	switch admission := Admit(a); {
	case admission.Agent != "":
		return admission.Agent
	case admission.Refusal == nil:
		return "failed"
	case admission.Refusal.Until.IsZero():
		return string(admission.Refusal.State)
	default:
		return string(admission.Refusal.State) + " " + admission.Refusal.Until.Sub(outageTime).String()
	}
}

func TestFailoverTable(t *testing.T) {
	const waits = "waiting-rate-limit 1h0m0s"
	for _, tc := range []struct {
		trigger       Trigger
		failover      Failover
		with, without string
	}{
		{ConnectionError, Failover{}, "spare", "failed"},
		{ConnectionError, Failover{OnRateLimit: Wait}, "spare", "failed"},
		{ConnectionError, Failover{OnRateLimit: Stop}, "spare", "failed"},
		{ConnectionError, Failover{OnConnectionError: Wait}, "spare", waits},
		{AuthError, Failover{OnRateLimit: Stop}, "spare", "failed"},
		{RateLimit, Failover{}, "spare", waits},
		{RateLimit, Failover{OnRateLimit: Fallback}, "spare", waits},
		{RateLimit, Failover{OnRateLimit: Wait}, waits, waits},
		{RateLimit, Failover{OnRateLimit: Stop}, "failed", "failed"},
	} {
		a := Application{
			Candidates: []Candidate{{Name: "main", Health: downFor(tc.trigger, time.Hour)}},
			Failed:     []string{"main"}, Failover: tc.failover, Started: true,
		}
		assert.Equal(t, tc.without, answerOf(a), "%+v", tc)
		a.Candidates = append(a.Candidates, Candidate{Name: "spare"})
		assert.Equal(t, tc.with, answerOf(a), "%+v", tc)
	}
}

func TestWhenTheFallbackFailsToo(t *testing.T) {
	for want, health := range map[string][2]Health{
		"failed":                    {downFor(ConnectionError, time.Minute), downFor(AuthError, time.Minute)},
		"waiting-rate-limit 1h0m0s": {downFor(RateLimit, time.Hour), downFor(ConnectionError, time.Minute)},
		"waiting-rate-limit 2h0m0s": {downFor(ConnectionError, time.Minute), downFor(RateLimit, 2*time.Hour)},
		"waiting-rate-limit 5m0s":   {downFor(RateLimit, time.Hour), downFor(RateLimit, 5*time.Minute)},
	} {
		assert.Equal(t, want, answerOf(Application{
			Candidates: []Candidate{{Name: "main", Health: health[0]}, {Name: "spare", Health: health[1]}},
			Failed:     []string{"main", "spare"}, Started: true,
		}))
	}
}

func TestWhatHoldsARunBack(t *testing.T) {
	const untilMidnight = "waiting-rate-limit 12h0m0s"
	for name, tc := range map[string]struct {
		a     Application
		agent Candidate
		want  string
	}{
		"nothing":                        {Application{SpentUSD: 99}, Candidate{Running: 99, SpentUSD: 99}, "main"},
		"a pause":                        {Application{Paused: true}, Candidate{}, "queued"},
		"a lock":                         {Application{LockHolder: "other"}, Candidate{}, "queued"},
		"under the workspace's cap":      {Application{DailyCapUSD: 10, SpentUSD: 9.99}, Candidate{}, "main"},
		"at the workspace's cap":         {Application{DailyCapUSD: 10, SpentUSD: 10}, Candidate{}, untilMidnight},
		"under the agent's cap":          {Application{}, Candidate{DailyCapUSD: 1, SpentUSD: 0.99}, "main"},
		"at the agent's cap":             {Application{}, Candidate{DailyCapUSD: 1, SpentUSD: 1}, untilMidnight},
		"under max_concurrency":          {Application{}, Candidate{MaxConcurrency: 2, Running: 1}, "main"},
		"at max_concurrency":             {Application{}, Candidate{MaxConcurrency: 2, Running: 2}, "queued"},
		"an outage, before it has begun": {Application{}, Candidate{Health: downFor(ConnectionError, time.Second)}, "queued 1s"},
		"a cool-down that has just run":  {Application{}, Candidate{Health: downFor(ConnectionError, 0)}, "main"},
		"an outage that another saw":     {Application{Started: true}, Candidate{Health: downFor(ConnectionError, time.Hour)}, "main"},
	} {
		tc.agent.Name = "main"
		tc.a.Candidates = []Candidate{tc.agent}
		assert.Equal(t, tc.want, answerOf(tc.a), name)
	}
}

func TestAFallbackIsReadyOnlyIfItCouldRun(t *testing.T) {
	for spare, ready := range map[Candidate]bool{
		{Name: "sound"}: true,
		{Name: "down", Health: downFor(RateLimit, time.Hour)}: false,
		{Name: "spent", DailyCapUSD: 1, SpentUSD: 1}:          false,
	} {
		admission := Admit(Application{Candidates: []Candidate{{Name: "main"}, spare}, Now: outageTime})
		assert.Equal(t, Admission{Agent: "main", FallbackReady: ready}, admission, spare.Name)
	}
}

func TestIndependentCriticsGoFirst(t *testing.T) {
	same, other := Candidate{Name: "same", Family: "anthropic"}, Candidate{Name: "other", Family: "openai"}
	assert.Equal(t, []Candidate{other, same}, Critics([]Candidate{same, other}, []string{"anthropic"}, false))
	assert.Equal(t, []Candidate{other}, Critics([]Candidate{same, other}, []string{"anthropic"}, true))
	assert.Empty(t, Critics([]Candidate{same, other}, []string{"anthropic", "openai"}, true))
}

func TestCoolDowns(t *testing.T) {
	coolDown, outage := CoolDown{First: time.Minute, Most: 5 * time.Minute}, Outage{Trigger: RateLimit}

	t.Run("double up to the most", func(t *testing.T) {
		health, now := Health{}, outageTime
		for strike := range 100 {
			health = health.After(outage, now, now, coolDown)
			assert.Equal(t, []float64{1, 2, 4, 5}[min(strike, 3)], health.Until.Sub(now).Minutes())
			now = health.Until
		}
		assert.Equal(t, outageTime, health.Since)
	})
	t.Run("count runs that overlapped once", func(t *testing.T) {
		started := outageTime.Add(-time.Second)
		health := Health{}.After(outage, started, outageTime, coolDown).After(outage, started, outageTime.Add(time.Second), coolDown)
		assert.Equal(t, 1, health.Strikes)
	})
	t.Run("give way to a reset that lies ahead", func(t *testing.T) {
		for reset, want := range map[time.Duration]time.Duration{time.Second: time.Second, 9 * time.Hour: 9 * time.Hour, 0: time.Minute, -time.Hour: time.Minute} {
			health := Health{}.After(Outage{Trigger: RateLimit, ResetAt: outageTime.Add(reset)}, outageTime, outageTime, coolDown)
			assert.Equal(t, want, health.Until.Sub(outageTime))
		}
	})
}
