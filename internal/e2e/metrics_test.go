package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

func TestMetricsAreBehindTheLogin(t *testing.T) {
	r := newRig(t, rig.Fixes)
	r.Must("run", "Fix", checkDone) // in another process than the one that is scraped
	r.Up()
	scrape := func(secret string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, r.Status().Host.Dashboard+"/metrics", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(secret))
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(page)
	}

	status, _ := scrape("wrong")
	assert.Equal(t, http.StatusUnauthorized, status)
	// The path is the one that docs/integrations.md gives.
	_, page := scrape(r.Shell(`cat "${XDG_STATE_HOME:-$HOME/.local/state}/dogged/secrets/$(cat .dogged/state/id)"`).Stdout)
	assert.Contains(t, page, `dogged_tasks{phase="ended",state="complete"} 1`)
	assert.Contains(t, page, `dogged_agent_runs_total{agent="scripted"} 3`)
}
