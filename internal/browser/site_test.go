package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// site is a loopback web site that records every write that reaches it.
type site struct {
	*httptest.Server
	*http.ServeMux

	mu      sync.Mutex
	arrived []string
}

func newSite(t *testing.T, start func(http.Handler) *httptest.Server) *site {
	s := &site{ServeMux: http.NewServeMux()}
	s.page("/", "<title>Thanks</title>Received")
	s.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if (r.Method != http.MethodGet && r.Method != http.MethodHead) || r.Header.Get("Upgrade") != "" {
			body, _ := io.ReadAll(r.Body)
			s.mu.Lock()
			s.arrived = append(s.arrived, strings.TrimSpace(r.Method+" "+r.URL.Path+" "+string(body)))
			s.mu.Unlock()
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", "*")
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) page(path, body string) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if strings.HasSuffix(path, ".js") {
			w.Header().Set("Content-Type", "text/javascript")
		}
		_, _ = io.WriteString(w, body)
	})
}

func (s *site) writes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.arrived)
}
