//go:build integration

package browser

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/fetch"
)

func TestChromiumHasNoDebuggingPortAndDiesWithItsParent(t *testing.T) {
	const urlVariable = "DOGGED_TEST_BROWSER_URL"
	if link := os.Getenv(urlVariable); link != "" {
		program, err := Find("")
		require.NoError(t, err)
		_, err = Look(t.Context(), Visit{Program: program, Guard: fetch.NewGuard(link), URL: link})
		t.Fatal("the visit ended before it was killed:", err)
	}
	s := newSite(t, httptest.NewServer)
	opened := make(chan struct{})
	markOpened := sync.OnceFunc(func() { close(opened) })
	s.HandleFunc("/page", func(_ http.ResponseWriter, r *http.Request) {
		markOpened()
		<-r.Context().Done()
	})
	v := visit(t, s)
	temp, err := os.MkdirTemp("", "")
	require.NoError(t, err)
	defer os.RemoveAll(temp)
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = []string{urlVariable + "=" + v.URL, "TMPDIR=" + temp, "PATH=" + os.Getenv("PATH")}
	require.NoError(t, parent.Start())
	select {
	case <-opened:
	case <-time.After(defaultTimeout):
		t.Fatal("the page was never opened")
	}

	running := commandLinesWith(temp)
	assert.Contains(t, running, "--remote-debugging-pipe")
	assert.NotContains(t, running, "--remote-debugging-port")
	assert.Equal(t, os.Getuid() == 0, strings.Contains(running, "--no-sandbox"))
	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())
	assert.Eventually(t, func() bool { return commandLinesWith(temp) == "" }, time.Minute, 50*time.Millisecond)
}

func commandLinesWith(text string) string {
	var found strings.Builder
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), text) {
			found.Write(line)
		}
	}
	return found.String()
}
