package server_test

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"dogged/internal/login"
	"dogged/internal/server"
	"dogged/internal/testkit/temporaltest"
)

// serveUI returns the URL of a guarded UI.
func serveUI(t *testing.T, address, key string, config *tls.Config) string {
	handler, stop, err := server.UI(server.UIOptions{
		Address: address, Namespace: temporaltest.Namespace, TLS: config,
		Headers: map[string]string{"Authorization": "Bearer " + key},
	})
	require.NoError(t, err)
	t.Cleanup(stop)
	site := httptest.NewServer(login.Guard(temporaltest.Secret, handler))
	t.Cleanup(site.Close)
	return site.URL
}

// logIn returns a function that makes a request with the login cookie.
func logIn(t *testing.T, site string) func(method, path, body string) string {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	fetch := func(method, path, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, site+path, strings.NewReader(body))
		require.NoError(t, err)
		response, err := (&http.Client{Jar: jar}).Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		content, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, response.StatusCode, "%s: %s", path, content)
		return string(content)
	}
	require.Contains(t, fetch(http.MethodGet, login.Link("", temporaltest.Secret, "/"), ""), "/_app/")
	return fetch
}

func TestUIShowsAndSignalsWorkflows(t *testing.T) {
	address := temporaltest.Start(t, t.TempDir()).Address()
	c := temporaltest.Dial(t, address)
	startWorker(t, c)
	run := begin(t, c, "task", parked)
	fetch := logIn(t, serveUI(t, address, temporaltest.Secret, nil))

	settings := fetch(http.MethodGet, "/api/v1/settings", "")
	assert.Contains(t, settings, `"DisableNewsFetch":true`)
	assert.Contains(t, settings, `"NotifyOnNewVersion":false`)
	const task = "/api/v1/namespaces/default/workflows/task"
	assert.Contains(t, fetch(http.MethodGet, task, ""), run.GetRunID())
	assert.Contains(t, fetch(http.MethodGet, task+"/run/"+run.GetRunID()+"/history.json", ""), "parked")
	fetch(http.MethodPost, task+"/signal/answer", `{"input": {"payloads": [{"metadata": {"encoding": "anNvbi9wbGFpbg=="}, "data": "InllcyI="}]}}`)
	assert.Equal(t, "yes", answerOf(t, c, "task"))
}

// outsideService is a mock that reports the headers that it gets.
type outsideService struct {
	workflowservice.UnimplementedWorkflowServiceServer
	headers chan metadata.MD
}

func (s outsideService) GetSystemInfo(ctx context.Context, _ *workflowservice.GetSystemInfoRequest) (*workflowservice.GetSystemInfoResponse, error) {
	headers, _ := metadata.FromIncomingContext(ctx)
	s.headers <- headers
	return &workflowservice.GetSystemInfoResponse{}, nil
}

func TestUIGivesAnOutsideServiceItsKeyAndNotOurLogin(t *testing.T) {
	service := outsideService{headers: make(chan metadata.MD, 1)}
	calls := grpc.NewServer()
	workflowservice.RegisterWorkflowServiceServer(calls, service)
	outside := httptest.NewUnstartedServer(calls)
	outside.EnableHTTP2 = true
	outside.StartTLS()
	t.Cleanup(outside.Close)

	trust := outside.Client().Transport.(*http.Transport).TLSClientConfig
	logIn(t, serveUI(t, outside.Listener.Addr().String(), "api-key", trust))(http.MethodGet, "/api/v1/system-info", "")
	headers := <-service.headers
	assert.Equal(t, []string{"Bearer api-key"}, headers.Get("authorization"))
	assert.Empty(t, headers.Get("grpcgateway-cookie"))
}
