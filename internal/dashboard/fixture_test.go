package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dogged/internal/dashboard"
	"dogged/internal/ledger"
	"dogged/internal/login"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/starter"
)

const origin = "http://127.0.0.1:8234"

// site is the dashboard of a real repository and ledger. It has no Temporal service: what needs
// one is tested in internal/e2e.
type site struct {
	*starter.Project
	t       testing.TB
	handler http.Handler
}

func newSite(t testing.TB) *site {
	t.Helper()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir := gittest.New(t, gittest.Files{"dogged.yaml": "agents:\n  scripted: {kind: command, command: [sh]}\n"})
	project, err := starter.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(project.Close)
	require.NoError(t, project.Init())
	pages, err := dashboard.New(t.Context(), &starter.Starter{Project: project}, dashboard.Options{TemporalUIPort: "8233", By: "tester"})
	require.NoError(t, err)
	t.Cleanup(pages.Close)
	return &site{Project: project, t: t, handler: login.Guard(project.Workspace.Secret, pages)}
}

// send makes a logged-in request: a POST if there is a form. Headers are pairs of name and value.
func (s *site) send(path string, form url.Values, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, origin+path, nil)
	if form != nil {
		request = httptest.NewRequest(http.MethodPost, origin+path, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	request.Header.Set("Authorization", "Bearer "+s.Workspace.Secret)
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response := httptest.NewRecorder()
	s.handler.ServeHTTP(response, request)
	return response
}

// page returns a page that must be there.
func (s *site) page(path string) string {
	s.t.Helper()
	response := s.send(path, nil)
	require.Equal(s.t, http.StatusOK, response.Code, "%s\n%s", path, response.Body)
	return response.Body.String()
}

func (s *site) add(specs ...task.Spec) {
	s.t.Helper()
	tasks := make([]ledger.NewTask, len(specs))
	for i, spec := range specs {
		tasks[i] = ledger.NewTask{Definition: ledger.Definition{Spec: spec}, ContentHash: spec.ID, Profile: policy.Persistent, Budget: 20}
	}
	require.NoError(s.t, s.Ledger.Add(tasks, time.Now()))
}

func (s *site) record(r ledger.Record) {
	s.t.Helper()
	r.RunID, r.Now, r.Profile, r.Budget, r.Progress = "run", time.Now(), policy.Persistent, 20, []byte("{}")
	require.NoError(s.t, s.Ledger.Record(r))
}

// park adds a task that waits on the approval "ID:1".
func (s *site) park(id string, request task.Request) {
	s.add(task.Spec{ID: id, Goal: "Publish"})
	s.record(ledger.Record{TaskID: id, State: policy.BlockedApproval, Reason: request.Reason, Pending: &task.Approval{
		ID: id + ":1", TS: time.Now(), TaskID: id, Kind: task.ApprovalAct, Request: request,
	}})
}

func (s *site) write(id string, artifacts gittest.Files) {
	gittest.Write(s.t, s.Workspace.Artifacts(id), artifacts)
}
