package browser

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"dogged/internal/login"
)

const (
	proxyUser = "dogged"
	// loginURL is answered by the proxy itself.
	loginURL = "http://dogged.invalid/"
)

// quietLog drops net/http's complaints about the connections that a browser abandons all the time.
var quietLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)

// proxy is the browser's only way out. It serves only a caller that knows its password.
type proxy struct {
	*relay
	address  string
	password string
	loggedIn atomic.Bool
	tunnels  *tunnels
	servers  []*http.Server
}

func startProxy(ctx context.Context, gate *gate, upstream http.RoundTripper) (*proxy, error) {
	tunnels, err := newTunnels()
	if err != nil {
		return nil, err
	}
	listener, err := login.Listen(0)
	if err != nil {
		return nil, err
	}
	p := &proxy{
		relay:    &relay{gate: gate, upstream: upstream, visit: ctx},
		address:  listener.Addr().String(),
		password: rand.Text(),
		tunnels:  tunnels,
	}
	p.serve(listener, p.servePort)
	p.serve(tunnels, p.serveTunnelled)
	return p, nil
}

func (p *proxy) serve(listener net.Listener, handler http.HandlerFunc) {
	server := &http.Server{Handler: handler, ErrorLog: quietLog, ReadHeaderTimeout: time.Minute}
	p.servers = append(p.servers, server)
	go func() { _ = server.Serve(listener) }() // ends with close
}

func (p *proxy) close() {
	for _, server := range p.servers {
		_ = server.Close()
	}
}

func (p *proxy) servePort(w http.ResponseWriter, r *http.Request) {
	want := "Basic " + base64.StdEncoding.EncodeToString([]byte(proxyUser+":"+p.password))
	switch {
	case subtle.ConstantTimeCompare([]byte(r.Header.Get("Proxy-Authorization")), []byte(want)) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="dogged"`)
		http.Error(w, "This port serves only Dogged's browser.", http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		p.tunnels.open(w)
	case r.URL.String() == loginURL:
		p.loggedIn.Store(true)
		w.WriteHeader(http.StatusNoContent)
	default:
		p.ServeHTTP(w, r)
	}
}

func (p *proxy) serveTunnelled(w http.ResponseWriter, r *http.Request) {
	r.URL.Scheme, r.URL.Host = "https", r.Host
	p.ServeHTTP(w, r)
}
