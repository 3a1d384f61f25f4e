// Package fetch reads the web with GETs that are limited in size and time, and keeps URLs that
// came from a model or a page away from private addresses.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
)

// ErrPrivateAddress is the cause of an error when the Guard refused a connection.
var ErrPrivateAddress = errors.New("not a public address, and the user did not name this host and port")

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// Guard decides where a request may connect. The zero Guard allows only public addresses.
type Guard struct {
	named map[string]bool
}

// NewGuard returns a Guard that also allows the host and port of each URL that the user named.
// A URL that ParseURL refuses allows nothing.
func NewGuard(namedURLs ...string) Guard {
	guard := Guard{named: map[string]bool{}}
	for _, rawURL := range namedURLs {
		if link, err := ParseURL(rawURL); err == nil {
			guard.named[HostPort(link)] = true
		}
	}
	return guard
}

// ParseURL accepts only an absolute http or https URL.
func ParseURL(rawURL string) (*url.URL, error) {
	link, err := url.Parse(rawURL)
	if err != nil {
		return nil, err
	}
	if defaultPorts[link.Scheme] == "" || link.Hostname() == "" {
		return nil, fmt.Errorf("%q is not a web address: it must start with http:// or https:// and a host", link.Redacted())
	}
	return link, nil
}

// HostPort returns a URL's host in lower case, with its port even if that is the default one.
func HostPort(link *url.URL) string {
	return net.JoinHostPort(strings.ToLower(link.Hostname()), cmp.Or(link.Port(), defaultPorts[link.Scheme]))
}

// Transport returns a transport whose every connection obeys the Guard. It uses no proxy, which
// would hide the address. It reuses no connection, so net/http never repeats a request that the
// server may have acted on.
func (g Guard) Transport() *http.Transport {
	return &http.Transport{DialContext: g.dial, DisableKeepAlives: true, ForceAttemptHTTP2: true}
}

func (g Guard) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	var dialer net.Dialer
	if !g.named[strings.ToLower(hostPort)] {
		dialer.Control = refuseUnlessPublic
	}
	return dialer.DialContext(ctx, network, hostPort)
}

// refuseUnlessPublic sees the very address that is about to be connected, so no redirect or
// changing DNS answer gets round it.
func refuseUnlessPublic(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil || !isPublic(target.Addr()) {
		return ErrPrivateAddress
	}
	return nil
}
