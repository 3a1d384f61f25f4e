//go:build integration

//go:debug x509usefallbackroots=1

package browser

import (
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"dogged/internal/fetch"
	"dogged/internal/task"
)

// TestMain trusts the certificate that all of httptest's servers share, and no other.
func TestMain(m *testing.M) {
	server := httptest.NewTLSServer(nil)
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	x509.SetFallbackRoots(roots)
	server.Close()
	os.Exit(m.Run())
}

func overBothSchemes(t *testing.T, test func(t *testing.T, s, other *site)) {
	for scheme, start := range map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer} {
		t.Run(scheme, func(t *testing.T) { test(t, newSite(t, start), newSite(t, start)) })
	}
}

// visit opens a site's /page. It leaves on PATH only what a distribution's launch script needs.
func visit(t *testing.T, s *site, steps ...task.BrowserStep) Visit {
	program, err := Find("")
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(program, filepath.Join(bin, "chromium")))
	for _, tool := range []string{"cat", "cut", "dirname", "findmnt", "grep", "id", "ls", "mkdir", "readlink", "tr", "uname"} {
		if path, err := exec.LookPath(tool); err == nil {
			require.NoError(t, os.Symlink(path, filepath.Join(bin, tool)))
		}
	}
	t.Setenv("PATH", bin)
	return Visit{Program: program, Guard: fetch.NewGuard(s.URL), URL: s.URL + "/page", Steps: steps}
}

func click(selector string) task.BrowserStep {
	return task.BrowserStep{Action: task.BrowserClick, Selector: selector}
}

func fill(selector, value string) task.BrowserStep {
	return task.BrowserStep{Action: task.BrowserFill, Selector: selector, Value: value}
}

func submit(selector string) task.BrowserStep {
	return task.BrowserStep{Action: task.BrowserSubmit, Selector: selector}
}

func paths(t *testing.T, writes []Write) []string {
	var paths []string
	for _, write := range writes {
		link, err := url.Parse(write.URL)
		require.NoError(t, err)
		paths = append(paths, link.Path)
	}
	return paths
}
