package browser

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/fetch"
)

func proxyTo(t *testing.T, s *site, gate *gate) *proxy {
	p, err := startProxy(t.Context(), gate, fetch.NewGuard(s.URL).Transport())
	require.NoError(t, err)
	t.Cleanup(p.close)
	return p
}

func through(t *testing.T, p *proxy, password, method, link string) (status int, err error) {
	transport := &http.Transport{
		Proxy:             http.ProxyURL(&url.URL{Scheme: "http", Host: p.address, User: url.UserPassword(proxyUser, password)}),
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
		DisableKeepAlives: true,
	}
	request, err := http.NewRequestWithContext(t.Context(), method, link, strings.NewReader(""))
	require.NoError(t, err)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestTheProxyRefusesStrangers(t *testing.T) {
	s := newSite(t, httptest.NewServer)
	p := proxyTo(t, s, newGate([]string{s.URL}))
	status, err := through(t, p, "guess", http.MethodPost, s.URL)
	require.NoError(t, err)
	assert.Equal(t, http.StatusProxyAuthRequired, status)
	_, err = through(t, p, "guess", http.MethodGet, strings.Replace(s.URL, "http", "https", 1))
	require.ErrorContains(t, err, "Proxy Authentication Required")
	assert.Empty(t, s.writes())
}

func TestTheProxyLetsOnlyGetAndHeadOut(t *testing.T) {
	s := newSite(t, httptest.NewServer)
	p := proxyTo(t, s, newGate(nil))
	for method, want := range map[string]int{"GET": 200, "HEAD": 200, "POST": 403, "PUT": 403, "DELETE": 403, "OPTIONS": 403, "get": 403} {
		status, err := through(t, p, p.password, method, s.URL)
		require.NoError(t, err)
		assert.Equal(t, want, status, method)
	}
	assert.Empty(t, s.writes())
}

func TestAWriteIsRepeatedOnlyAfterAClearAnswer(t *testing.T) {
	for status, want := range map[int]int{200: 2, 422: 2, 408: 1, 421: 1, 500: 1, 504: 1} {
		s := newSite(t, httptest.NewServer)
		s.HandleFunc("/add", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		p := proxyTo(t, s, newGate([]string{s.URL}))
		for range 2 {
			_, err := through(t, p, p.password, http.MethodPost, s.URL+"/add")
			require.NoError(t, err)
		}
		assert.Len(t, s.writes(), want, status)
	}
}

func TestAnOriginIsSchemeHostAndPort(t *testing.T) {
	gate := newGate([]string{"https://Shop.test/form", ""})
	for link, want := range map[string]bool{
		"https://shop.test:443/pay": true, "http://shop.test:443/": false, "https://shop.test:8443/": false, "https://api.shop.test/": false,
	} {
		_, ok := gate.admit(httptest.NewRequest(http.MethodPost, link, nil), nil)
		assert.Equal(t, want, ok, link)
	}
}

func TestBlockedWritesAreBounded(t *testing.T) {
	gate := newGate(nil)
	for i := range 4 * maxBlockedWrites {
		gate.admit(httptest.NewRequest(http.MethodPost, fmt.Sprint("http://shop.test/", i/2), nil), make([]byte, 5000))
	}
	_, blocked := gate.writes()
	require.Len(t, blocked, maxBlockedWrites)
	assert.NotEqual(t, blocked[0], blocked[1])
	assert.Len(t, []rune(blocked[0].Body), maxExcerptLength)
}
