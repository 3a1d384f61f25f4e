// Package login keeps Dogged's ports to the holder of the workspace's secret.
package login

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	tokenParameter = "login"
	cookieLifetime = 30 * 24 * time.Hour
)

// Link returns a URL that logs a browser in and then shows path, which is
// already escaped and may have a query and a fragment.
func Link(baseURL, secret, path string) string {
	path, fragment, hasFragment := strings.Cut(path, "#")
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	link := strings.TrimSuffix(baseURL, "/") + "/" + strings.TrimPrefix(path, "/") +
		separator + tokenParameter + "=" + linkToken(secret)
	if hasFragment {
		link += "#" + fragment
	}
	return link
}

// IsBearer reports whether the value of an Authorization header holds the
// secret. Nothing holds an empty secret.
func IsBearer(authorization, secret string) bool {
	scheme, token, _ := strings.Cut(authorization, " ")
	return secret != "" && strings.EqualFold(scheme, "Bearer") && equal(token, secret)
}

// Guard passes on only those requests that name a loopback host, are not
// writes from another origin, and carry the login cookie or the secret as a
// bearer token. It answers the URLs made by [Link] itself.
func Guard(secret string, next http.Handler) http.Handler {
	return http.NewCrossOriginProtection().Handler(&guard{
		secret: secret,
		token:  linkToken(secret),
		next:   next,
		// Browsers share cookies between a host's ports. So one login serves
		// all of a workspace's pages, and each workspace needs its own name.
		cookie: &http.Cookie{
			Name:     "dogged-" + derive(secret, "cookie name")[:12],
			Value:    derive(secret, "cookie"),
			Path:     "/",
			MaxAge:   int(cookieLifetime.Seconds()),
			HttpOnly: true,
			SameSite: http.SameSiteLaxMode,
		},
	})
}

type guard struct {
	secret string
	token  string
	cookie *http.Cookie
	next   http.Handler
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Not DENY: the Temporal UI shows Markdown in a frame of its own.
	w.Header().Set("X-Frame-Options", "SAMEORIGIN")
	w.Header().Set("Content-Security-Policy", "frame-ancestors 'self'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")

	switch {
	case !isLoopback(r.Host):
		http.Error(w, "Dogged answers only at localhost or a loopback address.", http.StatusForbidden)
	case equal(r.URL.Query().Get(tokenParameter), g.token):
		http.SetCookie(w, g.cookie)
		w.Header().Set("Cache-Control", "no-store")
		http.Redirect(w, r, g.destination(w, r), http.StatusSeeOther)
	case g.hasCookie(r) || IsBearer(r.Header.Get("Authorization"), g.secret):
		g.next.ServeHTTP(w, r)
	default:
		g.refuse(w, r)
	}
}

func (g *guard) hasCookie(r *http.Request) bool {
	cookie, err := r.Cookie(g.cookie.Name)
	return err == nil && equal(cookie.Value, g.cookie.Value)
}

// isLoopback defeats DNS rebinding. It ignores the port, which an SSH tunnel
// or a container's port map changes.
func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// withoutToken keeps a single leading slash, because two would name a host.
func withoutToken(link *url.URL) string {
	target := "/" + strings.TrimLeft(link.EscapedPath(), "/")
	query := link.Query()
	query.Del(tokenParameter)
	if len(query) > 0 {
		target += "?" + query.Encode()
	}
	return target
}

func linkToken(secret string) string { return derive(secret, "link") }

// derive keeps the secret itself out of terminals and browsers.
func derive(secret, purpose string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func equal(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }
