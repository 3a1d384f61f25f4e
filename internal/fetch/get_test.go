package fetch

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, handler http.HandlerFunc) (string, Guard) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL, NewGuard(server.URL)
}

func serveBody(t *testing.T, contentType, body string) (string, Guard) {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	})
}

func TestGetFollowsRedirectsAndDecodesText(t *testing.T) {
	site, guard := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/moved", http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=shift_jis")
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, "\x93\xfa\x96\x7b")
	})
	page, err := Get(t.Context(), guard, site)
	require.NoError(t, err)
	assert.Equal(t, Page{Status: 404, FinalURL: site + "/moved", ContentType: "text/plain; charset=shift_jis", Body: "日本"}, page)
}

func TestAHostThatWasNotNamedIsNeverReached(t *testing.T) {
	private, _ := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the private server was reached") })
	named, guard := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, private, http.StatusFound) })
	for way, link := range map[string]string{
		"directly":      private,
		"by a name":     strings.Replace(private, "127.0.0.1", "localhost", 1),
		"as IPv6":       strings.Replace(private, "127.0.0.1", "[::ffff:127.0.0.1]", 1),
		"by a redirect": named,
	} {
		_, err := Get(t.Context(), guard, link)
		require.ErrorIs(t, err, ErrPrivateAddress, way)
		assert.False(t, Alive(t.Context(), guard, link), way)
	}
	_, err := Get(t.Context(), Guard{}, named)
	require.ErrorIs(t, err, ErrPrivateAddress)
}

func TestOnlyWebAddressesAreFetched(t *testing.T) {
	file := "file://" + t.TempDir()
	for _, link := range []string{file, "data:text/plain,hi", "/path", "http://", ""} {
		_, err := Get(t.Context(), Guard{}, link)
		require.ErrorContains(t, err, "must start with http:// or https://", link)
	}
	site, guard := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, file, http.StatusFound) })
	_, err := Get(t.Context(), guard, site)
	require.ErrorContains(t, err, "unsupported protocol")
}

func TestGetRefusesALargeBody(t *testing.T) {
	site, guard := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/declared":
			w.Header().Set("Content-Length", strconv.Itoa(maxBodyBytes+1))
		case "/compressed":
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			_, _ = zipped.Write(make([]byte, maxBodyBytes+1))
			_ = zipped.Close()
		default:
			_, _ = w.Write(make([]byte, maxBodyBytes))
		}
	})
	for _, path := range []string{"/declared", "/compressed"} {
		_, err := Get(t.Context(), guard, site+path)
		require.ErrorIs(t, err, ErrTooLarge, path)
	}
	page, err := Get(t.Context(), guard, site)
	require.NoError(t, err)
	assert.Len(t, page.Body, maxBodyBytes)
}

func TestGetEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	site, guard := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	defer cancel()
	_, err := Get(ctx, guard, site)
	require.ErrorIs(t, err, context.Canceled)
}

func TestAlive(t *testing.T) {
	site, guard := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(status)
	})
	for status, want := range map[string]bool{"200": true, "403": true, "429": true, "404": false, "410": false, "500": false} {
		assert.Equal(t, want, Alive(t.Context(), guard, site+"/"+status), status)
	}
}
