package login

import (
	_ "embed"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// returnWithin is how long a refused page is remembered for the login that follows.
const returnWithin = 10 * time.Minute

//go:embed refused.html
var refusedPage string

// refuse says how to log in. For a browser it also remembers the page, since links in notifications
// carry no token.
func (g *guard) refuse(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	if r.Method != http.MethodGet || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, "Not logged in. Open the link that `dogged up` printed, or run it again to see the link.", http.StatusUnauthorized)
		return
	}
	http.SetCookie(w, g.returnCookie(r, url.QueryEscape(withoutToken(r.URL)), int(returnWithin.Seconds())))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = io.WriteString(w, refusedPage)
}

// destination is where a login link leads: to its own page or, if it names none, to the one that
// was last refused.
func (g *guard) destination(w http.ResponseWriter, r *http.Request) string {
	target, spent := withoutToken(r.URL), g.returnCookie(r, "", -1)
	remembered, err := r.Cookie(spent.Name)
	if err != nil || target != "/" {
		return target
	}
	http.SetCookie(w, spent)
	// Any program on another port can set this cookie, so only a path and a query are taken from it.
	text, _ := url.QueryUnescape(remembered.Value)
	if refused, err := url.Parse(text); err == nil {
		return withoutToken(refused)
	}
	return target
}

// returnCookie is named after the port, so that the dashboard's page is not sought in the Temporal UI.
func (g *guard) returnCookie(r *http.Request, value string, maxAge int) *http.Cookie {
	cookie := *g.cookie
	cookie.Name += "-return-" + (&url.URL{Host: r.Host}).Port()
	cookie.Value, cookie.MaxAge = value, maxAge
	return &cookie
}
