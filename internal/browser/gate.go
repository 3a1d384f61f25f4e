package browser

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"dogged/internal/fetch"
	"dogged/internal/task"
)

const (
	maxExcerptLength = 300
	maxBlockedWrites = 50
)

// gate decides which writes go out, and remembers them.
type gate struct {
	origins map[string]bool

	mu      sync.Mutex
	closed  bool
	doubted map[endpoint]bool
	sent    []Write
	blocked []Write
}

// endpoint leaves out the body, which can differ between a write and its retry.
type endpoint struct{ method, url string }

func newGate(approvedURLs []string) *gate {
	g := &gate{origins: map[string]bool{}, doubted: map[endpoint]bool{}}
	for _, rawURL := range approvedURLs {
		if link, err := fetch.ParseURL(rawURL); err == nil {
			g.origins[origin(link)] = true
		}
	}
	return g
}

func origin(link *url.URL) string { return link.Scheme + "://" + fetch.HostPort(link) }

func (g *gate) approves(link *url.URL) bool { return g.origins[origin(link)] }

// admit reports whether a write may go out. If so, the caller passes the site's status to
// answered, or 0 for none, before the browser learns of it.
func (g *gate) admit(request *http.Request, body []byte) (answered func(status int), ok bool) {
	write := Write{Method: request.Method, URL: request.URL.String(), Body: excerpt(body)}
	target := endpoint{write.Method, write.URL}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, false
	}
	if !g.approves(request.URL) || g.doubted[target] {
		if len(g.blocked) < maxBlockedWrites && !slices.Contains(g.blocked, write) {
			g.blocked = append(g.blocked, write)
		}
		return nil, false
	}
	index := len(g.sent)
	g.sent = append(g.sent, write)
	return func(status int) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.sent[index].Status = status
		if invitesRetry(status) {
			g.doubted[target] = true
		}
	}, true
}

// invitesRetry reports whether Chromium or a script may, after this status, repeat a write that
// the site has acted on.
func invitesRetry(status int) bool {
	return status == 0 || status >= http.StatusInternalServerError ||
		status == http.StatusRequestTimeout || status == http.StatusMisdirectedRequest || status == http.StatusProxyAuthRequired
}

// close stops all further writes: nobody would wait for those that a page makes as it is shut.
func (g *gate) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
}

func (g *gate) writes() (sent, blocked []Write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.sent), slices.Clone(g.blocked)
}

func excerpt(body []byte) string {
	return task.Clip(strings.ToValidUTF8(string(body), "\uFFFD"), maxExcerptLength)
}
