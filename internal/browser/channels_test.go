//go:build integration

package browser

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/fetch"
)

// everyChannel tries each way to write, and shows its link once all have reported back. Its
// sandboxed frame has an origin of its own, and so a process of its own.
const everyChannel = `<body><iframe sandbox=allow-scripts src=/frame></iframe><script>
const heard = target => new Promise(done => target.addEventListener("message", done))
const shared = new SharedWorker("/shared.js"); shared.port.start()
navigator.serviceWorker.register("/service.js")
navigator.sendBeacon("/beacon", "x")
window.open("/popup")
addEventListener("pagehide", () => fetch("/unload", {method: "POST", keepalive: true}))
Promise.allSettled([
	fetch("/fetch", {method: "DELETE"}),
	fetch("%s/preflighted", {method: "PUT"}),
	new Promise(done => { const x = new XMLHttpRequest; x.onloadend = done; x.open("POST", "/xhr"); x.send() }),
	new Promise(done => new WebSocket(location.origin.replace("http", "ws") + "/socket").onclose = done),
	heard(new Worker("/worker.js")), heard(shared.port), heard(window),
	heard(new BroadcastChannel("service")), heard(new BroadcastChannel("popup")),
]).then(() => document.body.insertAdjacentHTML("beforeend", "<a href=/next ping=/ping>Next</a>"))
</script>`

func TestLookBlocksEveryChannel(t *testing.T) {
	overBothSchemes(t, func(t *testing.T, s, other *site) {
		post := func(path, then string) string {
			return fmt.Sprintf(`fetch(%q, {method: "POST"}).finally(() => %s)`, path, then)
		}
		s.page("/page", fmt.Sprintf(everyChannel, other.URL))
		s.page("/frame", "<script>"+post("/from-frame", `parent.postMessage(1, "*")`)+"</script>")
		s.page("/popup", "<script>"+post("/from-popup", `{ new BroadcastChannel("popup").postMessage(1); close() }`)+"</script>")
		s.page("/worker.js", post("/from-worker", "postMessage(1)"))
		s.page("/shared.js", "onconnect = e => "+post("/from-shared", "e.ports[0].postMessage(1)"))
		s.page("/service.js", "oninstall = e => e.waitUntil("+post("/from-service", `new BroadcastChannel("service").postMessage(1)`)+")")
		s.page("/next", `<script>addEventListener("pagehide", () => navigator.sendBeacon("/at-exit"))</script>`)
		v := visit(t, s, click("a"))
		v.Guard = fetch.NewGuard(s.URL, other.URL)

		result, err := Look(t.Context(), v)
		require.NoError(t, err)
		assert.Empty(t, s.writes())
		assert.Empty(t, other.writes())
		// Debian's launcher turns pings off, so /ping is not always tried.
		assert.Subset(t, paths(t, result.Writes), strings.Fields(
			"/beacon /fetch /preflighted /xhr /from-frame /from-popup /from-worker /from-shared /from-service /unload"))
	})
}

func TestNothingGoesRoundTheProxy(t *testing.T) {
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var listeners sync.WaitGroup
	defer listeners.Wait()
	defer udp.Close()
	defer tcp.Close()
	listeners.Go(func() {
		_, _, err := udp.ReadFrom(make([]byte, 2048))
		assert.ErrorIs(t, err, net.ErrClosed, "a datagram arrived")
	})
	listeners.Go(func() {
		_, err := tcp.Accept()
		assert.ErrorIs(t, err, net.ErrClosed, "a connection arrived")
	})
	s := newSite(t, httptest.NewServer)
	s.page("/page", fmt.Sprintf(`<body><link rel=preconnect href="http://%[2]s"><img src="http://%[2]s"><iframe src="https://%[2]s"></iframe><script>
		const peer = new RTCPeerConnection({iceServers: [
			{urls: "stun:%[1]s"}, {urls: ["turn:%[1]s", "turn:%[2]s?transport=tcp"], username: "u", credential: "c"}]})
		peer.createDataChannel("c")
		Promise.allSettled([
			peer.setLocalDescription(),
			new WebTransport("https://%[1]s").ready,
			new Promise(done => new WebSocket("ws://%[2]s").onclose = done),
		]).then(() => document.body.insertAdjacentHTML("beforeend", "<p>Tried"))</script>`, udp.LocalAddr(), tcp.Addr()))
	_, err = Look(t.Context(), visit(t, s, click("p")))
	require.NoError(t, err)
}

func TestThePageObeysTheGuard(t *testing.T) {
	overBothSchemes(t, func(t *testing.T, s, private *site) {
		private.HandleFunc("/secret", func(http.ResponseWriter, *http.Request) { t.Error("the private site was reached") })
		s.Handle("/page", http.RedirectHandler(private.URL+"/secret", http.StatusFound))
		_, err := Look(t.Context(), visit(t, s))
		require.ErrorIs(t, err, fetch.ErrPrivateAddress)
	})
}

func TestLinksLeadToNoFileOrOtherProgram(t *testing.T) {
	file := filepath.Join(t.TempDir(), "private.txt")
	require.NoError(t, os.WriteFile(file, []byte("private"), 0o600))
	s := newSite(t, httptest.NewServer)
	s.page("/page", `<a id=file href="file://`+file+`">File</a> <a id=mail href="mailto:someone@site.test">Mail</a>`)
	v := visit(t, s, click("#file"), click("#mail"))
	launched := filepath.Join(t.TempDir(), "launched")
	for _, opener := range []string{"xdg-open", "xdg-email"} {
		require.NoError(t, os.WriteFile(filepath.Join(os.Getenv("PATH"), opener), []byte("#!/bin/sh\n: > '"+launched+"'\n"), 0o700))
	}
	result, err := Look(t.Context(), v)
	require.NoError(t, err)
	assert.NotContains(t, result.Text, "private")
	assert.NoFileExists(t, launched)
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// The network here is a stand-in, so the page can have a public name and nothing is dialled.
func TestChromiumAsksOnlyForThePage(t *testing.T) {
	s := newSite(t, httptest.NewServer)
	s.page("/page", `<title>Shop</title><form><input name=email><input name=address><input name=city><input type=password></form>`)
	v := visit(t, s, fill("input", "a@site.test"))
	v.URL = "http://shop.example.com/page"
	gate := newGate(nil)
	result, err := v.run(t.Context(), gate, roundTripFunc(func(r *http.Request) (*http.Response, error) {
		assert.Equal(t, "http://shop.example.com:80", origin(r.URL), r.URL.String())
		assert.Empty(t, r.Header.Get("Proxy-Authorization"))
		recorder := httptest.NewRecorder()
		s.ServeHTTP(recorder, r)
		return recorder.Result(), nil
	}))
	require.NoError(t, err)
	assert.Equal(t, "Shop", result.Title)
	_, blocked := gate.writes()
	assert.Empty(t, blocked)
}
