//go:build integration

package browser

import (
	"bytes"
	"context"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/fetch"
)

func TestLookCapturesTheRenderedPage(t *testing.T) {
	s := newSite(t, httptest.NewServer)
	s.page("/data", "42 orders")
	s.page("/page", `<title>Pilot</title><body style="margin: 0; height: 1200px; background: #def"><p hidden>Hidden</p><h1></h1>
		<script>fetch("/data").then(r => r.text()).then(text => document.querySelector("h1").textContent = text)</script>`)
	v := visit(t, s)
	v.OutDir = t.ArtifactDir()
	result, err := Look(t.Context(), v)
	require.NoError(t, err)
	assert.Equal(t, http.StatusOK, result.Status)
	assert.Equal(t, "42 orders", result.Text)

	dom, err := os.ReadFile(result.DOM)
	require.NoError(t, err)
	assert.Contains(t, string(dom), "<h1>42 orders</h1>")
	data, err := os.ReadFile(result.Screenshot)
	require.NoError(t, err)
	image, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	red, green, blue, _ := image.At(windowWidth-1, 1100).RGBA()
	assert.Equal(t, []uint32{0xdddd, 0xeeee, 0xffff}, []uint32{red, green, blue})
}

func TestAnErrorStatusIsAResult(t *testing.T) {
	s := newSite(t, httptest.NewServer)
	s.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) })
	result, err := Look(t.Context(), visit(t, s))
	require.NoError(t, err)
	assert.Equal(t, http.StatusNotFound, result.Status)
	assert.Equal(t, s.URL+"/page", result.FinalURL)
}

func TestADownloadIsRefused(t *testing.T) {
	s := newSite(t, httptest.NewServer)
	s.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Disposition", "attachment") })
	_, err := Look(t.Context(), visit(t, s))
	require.ErrorContains(t, err, "this is a download")
}

func TestTheSitesCertificateIsChecked(t *testing.T) {
	v := visit(t, newSite(t, httptest.NewTLSServer))
	v.URL = strings.Replace(v.URL, "127.0.0.1", "localhost", 1)
	v.Guard = fetch.NewGuard(v.URL)
	_, err := Look(t.Context(), v)
	require.ErrorContains(t, err, "certificate")
}

func TestAFailedStepIsNamedAndThePageIsKept(t *testing.T) {
	result, err := Look(t.Context(), visit(t, newSite(t, httptest.NewServer), click("#missing")))
	require.ErrorContains(t, err, `click "#missing": no usable element`)
	assert.Equal(t, "Received", result.Text)
}

func TestCancellingEndsAHungPageAndLeavesNoFiles(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := newSite(t, httptest.NewServer)
	s.page("/page", `<script>fetch("/hanging"); for (;;);</script>`)
	s.HandleFunc("/hanging", func(http.ResponseWriter, *http.Request) { cancel() })
	v := visit(t, s)
	temp, err := os.MkdirTemp("", "") // t.TempDir is too long for Chromium's socket
	require.NoError(t, err)
	defer os.RemoveAll(temp)
	t.Setenv("TMPDIR", temp)

	_, err = Look(ctx, v)
	require.ErrorIs(t, err, context.Canceled)
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}
