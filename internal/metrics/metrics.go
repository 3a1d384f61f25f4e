// Package metrics shows a workspace to Prometheus. It reads the ledger at each scrape, so its
// counters outlive a restart and count the work of every process.
package metrics

import (
	"errors"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/policy"
)

var (
	tasks      = describe("dogged_tasks", "Tasks in each state.", "phase", "state")
	approvals  = describe("dogged_pending_approvals", "Approvals that wait on a person.")
	iterations = describe("dogged_iterations_total", "Iterations that tasks have used.")
	paused     = describe("dogged_paused", "1 while agent work is paused.")
	runs       = describe("dogged_agent_runs_total", "Agent runs that have ended.", "agent")
	tokens     = describe("dogged_agent_tokens_total", "Tokens, as the agent reported them.", "agent", "direction")
	cost       = describe("dogged_agent_cost_usd_total", "Cost in US dollars, as the agent reported it.", "agent")
	down       = describe("dogged_agent_down", "1 while the agent is passed over for an outage.", "agent")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// Handler serves the metrics of a workspace and of this process. It belongs behind login.Guard.
func Handler(l *ledger.Ledger, cfg *config.Source) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{l, cfg}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type collector struct {
	ledger *ledger.Ledger
	config *config.Source
}

// Describe implements prometheus.Collector.
func (collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{tasks, approvals, iterations, paused, runs, tokens, cost, down} {
		out <- desc
	}
}

// Collect implements prometheus.Collector. A ledger that cannot be read fails the scrape, since
// zeros would pass for a counter's reset.
func (c collector) Collect(out chan<- prometheus.Metric) {
	if err := errors.Join(c.states(out), c.totals(out), c.agents(out)); err != nil {
		out <- prometheus.NewInvalidMetric(tasks, err)
	}
}

// states has a sample for every state, so that a series does not vanish at zero.
func (c collector) states(out samples) error {
	counts, err := c.ledger.Counts(ledger.Filter{})
	inState := map[policy.State]int{}
	for _, count := range counts {
		inState[count.State] = count.Count
	}
	for _, state := range policy.Queued.Options() {
		out.gauge(tasks, float64(inState[state]), string(state.Phase()), string(state))
	}
	return err
}

func (c collector) totals(out samples) error {
	totals, totalsErr := c.ledger.Totals()
	isPaused, pausedErr := c.ledger.Paused()
	out.gauge(approvals, float64(totals.PendingApprovals))
	out.counter(iterations, float64(totals.Iterations))
	out.flag(paused, isPaused)
	return errors.Join(totalsErr, pausedErr)
}

// agents covers those that are configured, and any other that has ever run.
func (c collector) agents(out samples) error {
	spends, err := c.ledger.SpendSince(time.Time{})
	if err != nil {
		return err
	}
	byAgent := map[string]ledger.Spend{}
	for name := range c.config.Current().Agents {
		byAgent[name] = ledger.Spend{}
	}
	for _, spend := range spends {
		byAgent[spend.Agent] = spend
	}
	for name, spend := range byAgent {
		health, err := c.ledger.Health(name)
		if err != nil {
			return err
		}
		out.counter(runs, float64(spend.Runs), name)
		out.counter(tokens, float64(spend.InputTokens), name, "input")
		out.counter(tokens, float64(spend.OutputTokens), name, "output")
		out.counter(cost, spend.CostUSD, name)
		out.flag(down, health.Down(time.Now()), name)
	}
	return nil
}

// samples takes the samples of one scrape.
type samples chan<- prometheus.Metric

func (s samples) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func (s samples) counter(desc *prometheus.Desc, value float64, labels ...string) {
	s <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, value, labels...)
}

func (s samples) flag(desc *prometheus.Desc, on bool, labels ...string) {
	value := 0.0
	if on {
		value = 1
	}
	s.gauge(desc, value, labels...)
}
