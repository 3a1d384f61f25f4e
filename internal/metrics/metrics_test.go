package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/metrics"
	"dogged/internal/policy"
	"dogged/internal/task"
)

func open(t *testing.T) (*ledger.Ledger, func() *httptest.ResponseRecorder) {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, config.FileName), []byte("agents: {idle: {kind: command, command: [sh]}}\n"), 0o600))
	cfg, err := config.NewSource(dir)
	require.NoError(t, err)
	l, err := ledger.Open(filepath.Join(dir, "ledger.db"))
	require.NoError(t, err)
	t.Cleanup(l.Close)
	handler := metrics.Handler(l, cfg)
	return l, func() *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		return response
	}
}

func TestEachScrapeReadsTheLedger(t *testing.T) {
	l, scrape := open(t)
	assert.Subset(t, strings.Split(scrape().Body.String(), "\n"), []string{
		`dogged_tasks{phase="parked",state="blocked-approval"} 0`,
		`dogged_agent_runs_total{agent="idle"} 0`,
		`dogged_paused 0`,
	})

	now := time.Now()
	require.NoError(t, l.Add([]ledger.NewTask{{Definition: ledger.Definition{Spec: task.Spec{ID: "a"}}}, {Definition: ledger.Definition{Spec: task.Spec{ID: "b"}}}}, now))
	require.NoError(t, l.Record(ledger.Record{TaskID: "a", Now: now, State: policy.BlockedApproval, Iterations: 3, Pending: &task.Approval{ID: "a:1"}}))
	lastWeek := task.Run{TaskID: "a", Key: "1", Agent: "gone", Ended: now.AddDate(0, 0, -7), InputTokens: 100, OutputTokens: 10, CostUSD: 0.25}
	today := lastWeek
	today.Key, today.Ended, today.Outage = "2", now, &policy.Outage{Trigger: policy.RateLimit, ResetAt: now.Add(time.Hour)}
	require.NoError(t, l.EndRun(lastWeek, policy.CoolDown{}))
	require.NoError(t, l.EndRun(today, policy.CoolDown{}))
	require.NoError(t, l.SetPaused(true))

	page := scrape().Body
	assert.Subset(t, strings.Split(page.String(), "\n"), []string{
		`dogged_tasks{phase="parked",state="blocked-approval"} 1`,
		`dogged_tasks{phase="working",state="queued"} 1`,
		`dogged_pending_approvals 1`,
		`dogged_iterations_total 3`,
		`dogged_paused 1`,
		`dogged_agent_runs_total{agent="gone"} 2`,
		`dogged_agent_tokens_total{agent="gone",direction="input"} 200`,
		`dogged_agent_tokens_total{agent="gone",direction="output"} 20`,
		`dogged_agent_cost_usd_total{agent="gone"} 0.5`,
		`dogged_agent_down{agent="gone"} 1`,
		`dogged_agent_down{agent="idle"} 0`,
	})
	problems, err := promlint.New(page).Lint()
	require.NoError(t, err)
	assert.Empty(t, problems)
}

func TestAnUnreadableLedgerFailsTheScrape(t *testing.T) {
	l, scrape := open(t)
	l.Close()
	response := scrape()
	assert.Equal(t, http.StatusInternalServerError, response.Code)
	assert.Contains(t, response.Body.String(), "read the ledger")
}
