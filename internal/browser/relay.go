package browser

import (
	"bufio"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httputil"
	"sync"
	"unicode/utf8"
)

const (
	maxBodyBytes = 64 << 20
	// failureHeader marks an error page of the relay's own, and holds the key to its cause.
	failureHeader = "Dogged-Failure"
)

// relay judges each of the browser's requests, and passes on those that may go out.
type relay struct {
	gate     *gate
	upstream http.RoundTripper
	visit    context.Context

	requests activity
	writes   activity
	failures sync.Map // of errors, by the value of failureHeader
}

// ServeHTTP relays or refuses a request whose URL is absolute.
func (rl *relay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	rl.requests.begin()
	defer rl.requests.end()
	preflightFor := r.Header.Get("Access-Control-Request-Method")
	isPreflight := r.Method == http.MethodOptions && preflightFor != ""
	switch {
	case r.Header.Get("Upgrade") != "":
		http.Error(w, "Dogged's browser opens no WebSockets.", http.StatusForbidden)
	case isRead(r.Method), isPreflight && rl.gate.approves(r.URL):
		rl.forward(w, r, func(int) {})
	case isPreflight && isRead(preflightFor):
		refuse(w, r)
	case isPreflight:
		drawOutWrite(w, r, preflightFor)
	default:
		rl.write(w, r)
	}
}

func isRead(method string) bool { return method == http.MethodGet || method == http.MethodHead }

func (rl *relay) write(w http.ResponseWriter, r *http.Request) {
	rl.writes.begin()
	defer rl.writes.end()
	body := bufio.NewReader(r.Body)
	start, _ := body.Peek(maxExcerptLength * utf8.UTFMax) // a shorter body is no fault
	answered, ok := rl.gate.admit(r, start)
	if !ok {
		_, _ = io.Copy(io.Discard, body) // or the browser may see a broken connection instead of the answer
		refuse(w, r)
		return
	}
	// A write is seen through even if its page moves on.
	r = r.WithContext(rl.visit)
	r.Body = io.NopCloser(body)
	rl.forward(w, r, answered)
}

// forward always gives the browser an answer, because Chromium repeats a request whose connection drops.
func (rl *relay) forward(w http.ResponseWriter, r *http.Request, answered func(status int)) {
	forwarder := httputil.ReverseProxy{
		Rewrite:   func(request *httputil.ProxyRequest) { request.Out.URL.RawQuery = request.In.URL.RawQuery },
		Transport: rl.upstream,
		ErrorLog:  quietLog,
		ModifyResponse: func(response *http.Response) error {
			answered(response.StatusCode)
			response.Body = http.MaxBytesReader(nil, response.Body, maxBodyBytes)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			answered(0)
			key := rand.Text()
			rl.failures.Store(key, err)
			w.Header().Set(failureHeader, key)
			http.Error(w, "Dogged could not reach this site.", http.StatusBadGateway)
		},
	}
	forwarder.ServeHTTP(w, r)
}

// failure returns the cause of the error page with this failureHeader, if there is one.
func (rl *relay) failure(key string) error {
	value, _ := rl.failures.Load(key)
	err, _ := value.(error)
	return err
}

// refuse answers a navigation with No Content, which leaves the page as it is, and a script with an error.
func refuse(w http.ResponseWriter, r *http.Request) {
	if isNavigation := r.Header.Get("Upgrade-Insecure-Requests") != ""; isNavigation {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	http.Error(w, "This request needs a person's approval.", http.StatusForbidden)
}

// drawOutWrite grants a CORS preflight without asking the site, so that the write behind it comes
// to the gate, to be blocked and shown to a person.
func drawOutWrite(w http.ResponseWriter, r *http.Request, method string) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	header.Set("Access-Control-Allow-Methods", method)
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	header.Set("Access-Control-Allow-Credentials", "true")
	header.Set("Access-Control-Max-Age", "0")
	w.WriteHeader(http.StatusNoContent)
}
