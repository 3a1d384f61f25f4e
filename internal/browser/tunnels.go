package browser

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// tunnels is a net.Listener of the browser's CONNECT tunnels. A tunnel never reaches its site: its
// TLS ends here, under a key made for this visit, so each request inside it can be judged, and
// whatever is not https goes nowhere. The site's own certificate is checked when a request is relayed.
type tunnels struct {
	config  *tls.Config
	keyHash string // by which Chromium is told to trust the key
	opened  chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

func newTunnels() (*tunnels, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "Dogged"}, NotBefore: time.Now(), NotAfter: time.Now().AddDate(0, 0, 1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	publicKey, err := x509.MarshalPKIXPublicKey(key.Public())
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(publicKey)
	return &tunnels{
		config:  &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}},
		keyHash: base64.StdEncoding.EncodeToString(hash[:]),
		opened:  make(chan net.Conn),
		closed:  make(chan struct{}),
	}, nil
}

// open answers a CONNECT and hands its connection to Accept.
func (t *tunnels) open(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // a broken connection fails its handshake next
	select {
	case t.opened <- tls.Server(conn, t.config):
	case <-t.closed:
		_ = conn.Close()
	}
}

// Accept returns the next tunnel.
func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.opened:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

// Close makes Accept fail.
func (t *tunnels) Close() error {
	t.once.Do(func() { close(t.closed) })
	return nil
}

// Addr returns an empty address, since tunnels have no port of their own.
func (t *tunnels) Addr() net.Addr { return &net.TCPAddr{} }
