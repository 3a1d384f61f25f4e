package login_test

import (
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/login"
)

const secret = "the-workspace-secret"

var echoURL = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, r.URL.String())
})

func answer(r *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	login.Guard(secret, echoURL).ServeHTTP(response, r)
	return response
}

func TestGuard(t *testing.T) {
	const bearer, local = "Bearer " + secret, "http://127.0.0.1:8234"
	for name, test := range map[string]struct {
		method, url, authorization, origin, site string
		want                                     int
	}{
		"nothing":             {url: local, want: 401},
		"wrong secret":        {url: local, authorization: "Bearer other", want: 401},
		"another's link":      {url: login.Link(local, "other", "/"), want: 401},
		"secret as the token": {url: local + "/?login=" + secret, want: 401},
		"secret":              {url: local, authorization: bearer, want: 200},
		"tunnel":              {url: "http://localhost:9999", authorization: bearer, want: 200},
		"IPv6":                {url: "http://[::1]:8234", authorization: bearer, want: 200},
		"rebound name":        {url: "http://localhost.example:8234", authorization: bearer, want: 403},
		"own write":           {method: "POST", url: local, authorization: bearer, origin: local, want: 200},
		"foreign write":       {method: "POST", url: local, authorization: bearer, origin: "http://127.0.0.1:3000", want: 403},
		"neighbouring port":   {method: "POST", url: local, authorization: bearer, site: "same-site", want: 403},
	} {
		t.Run(name, func(t *testing.T) {
			request := httptest.NewRequest(test.method, test.url, nil)
			request.Header.Set("Authorization", test.authorization)
			request.Header.Set("Origin", test.origin)
			request.Header.Set("Sec-Fetch-Site", test.site)
			assert.Equal(t, test.want, answer(request).Code)
		})
	}
}

func TestRefusalSaysHowToLogIn(t *testing.T) {
	response := answer(httptest.NewRequest(http.MethodGet, "http://localhost/", nil))
	assert.Contains(t, response.Body.String(), "dogged up")
	assert.Equal(t, "SAMEORIGIN", response.Header().Get("X-Frame-Options"))
}

func TestLinkRedirectsLocallyAndHidesTheSecret(t *testing.T) {
	for path, want := range map[string]string{
		"":                 "/",
		"/tasks/a%2Fb?x=1": "/tasks/a%2Fb?x=1",
		"///example.test/": "/example.test/",
		`/\example.test`:   "/%5Cexample.test",
	} {
		link := login.Link("http://localhost:8234/", secret, path)
		response := answer(httptest.NewRequest(http.MethodGet, link, nil))
		cookie := response.Header().Get("Set-Cookie")
		assert.Equal(t, want, response.Header().Get("Location"))
		assert.Contains(t, cookie, "HttpOnly; SameSite=Lax")
		assert.NotContains(t, link+cookie, secret)
	}
	assert.True(t, strings.HasSuffix(login.Link("http://localhost", secret, "/a#b"), "#b"))
}

func TestOneLoginServesEachPortOfItsWorkspaceOnly(t *testing.T) {
	serve := func(secret string) string {
		server := httptest.NewServer(login.Guard(secret, echoURL))
		t.Cleanup(server.Close)
		return server.URL
	}
	dashboard, ui, neighbour := serve(secret), serve(secret), serve("other")
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	status := func(url string) int {
		response, err := (&http.Client{Jar: jar}).Get(url)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}

	assert.Equal(t, 200, status(login.Link(dashboard, secret, "/")))
	assert.Equal(t, 200, status(ui))
	assert.Equal(t, 401, status(neighbour))
	assert.Equal(t, 200, status(login.Link(neighbour, "other", "/")))
	assert.Equal(t, 200, status(dashboard))
}

func TestNothingHoldsAnEmptySecret(t *testing.T) {
	assert.False(t, login.IsBearer("Bearer ", ""))
}

func TestListenReplacesATakenPort(t *testing.T) {
	first, err := login.Listen(0)
	require.NoError(t, err)
	defer first.Close()
	taken := first.Addr().(*net.TCPAddr)

	second, err := login.Listen(taken.Port)
	require.NoError(t, err)
	defer second.Close()
	assert.True(t, taken.IP.IsLoopback())
	assert.NotEqual(t, taken.String(), second.Addr().String())
}

func TestTheLoginLeadsBackToTheRefusedPage(t *testing.T) {
	server := httptest.NewServer(login.Guard(secret, echoURL))
	defer server.Close()
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	open := func(url string) string {
		request, err := http.NewRequest(http.MethodGet, url, nil)
		require.NoError(t, err)
		request.Header.Set("Accept", "text/html")
		response, err := (&http.Client{Jar: jar}).Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(body)
	}

	assert.Contains(t, open(server.URL+"/tasks/a?x=1"), "dogged up")
	assert.Equal(t, "/tasks/a?x=1", open(login.Link(server.URL, secret, "/")))
	assert.Equal(t, "/", open(login.Link(server.URL, secret, "/")), "only once")
}
