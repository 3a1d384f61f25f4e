package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	cdpfetch "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	windowWidth  = 1280
	windowHeight = 800
	closeLimit   = 5 * time.Second
)

// preferences block the schemes that Chromium hands to another program without asking.
const preferences = `{"policy": {"url_blocklist": ["mailto:*", "news:*", "snews:*"]}}`

var disabledFeatures = []string{
	// These would talk to other hosts than the page's.
	"AutofillServerCommunication", "MediaRouter", "OptimizationHints", "Translate", "WebRtcHideLocalIpsWithMdns",
	// These would open another URL than the one given, or a warning in its place.
	"HttpsUpgrades", "HttpsFirstBalancedMode", "HttpsFirstBalancedModeAutoEnable", "HttpsFirstModeIncognito",
}

// withChromium calls use with the context of a tab in a new Chromium, and leaves nothing behind.
func withChromium(ctx context.Context, program string, proxy *proxy, use func(context.Context) (Result, error)) (Result, error) {
	profile, err := os.MkdirTemp("", "dogged-browser-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(profile)
	if _, err := save(filepath.Join(profile, "Default"), "Preferences", []byte(preferences)); err != nil {
		return Result{}, err
	}

	// Once started, Chromium outlasts ctx just long enough to close and remove its own temporary files.
	allocator, kill := chromedp.NewExecAllocator(context.WithoutCancel(ctx), options(program, profile, proxy)...)
	defer kill()
	root, _ := chromedp.NewContext(allocator, chromedp.WithLogf(func(string, ...any) {}))
	started := context.AfterFunc(ctx, kill)
	if err := chromedp.Do(root); err != nil {
		return Result{}, fmt.Errorf("start the browser %s: %w", program, err)
	}
	started()
	defer func() {
		proxy.gate.close()
		defer time.AfterFunc(closeLimit, kill).Stop()
		_ = chromedp.Cancel(root) // kill follows anyway
	}()

	// Only this private window learns the proxy's password, so Chromium's own services are refused.
	tab, closeTab := chromedp.NewContext(root, chromedp.WithNewBrowserContext())
	defer context.AfterFunc(ctx, closeTab)()
	if err := prepareTab(tab, proxy); err != nil {
		return Result{}, fmt.Errorf("set up the browser: %w", err)
	}
	return use(tab)
}

// options relies on chromedp to talk over a pipe and open no debugging port, to pass --no-sandbox
// only as root, and to have Linux kill Chromium with this process. Elsewhere Chromium exits when
// the pipe closes.
func options(program, profile string, proxy *proxy) []chromedp.ExecAllocatorOption {
	return slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.UserDataDir(profile),
		chromedp.NoInheritEnv,
		chromedp.Env("HOME="+profile, "PATH="+os.Getenv("PATH"), "TMPDIR="+os.TempDir()),
		chromedp.StartTimeout(0),
		chromedp.Flag("disable-gpu", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-features", strings.Join(disabledFeatures, ",")),
		chromedp.ProxyServer("http://" + proxy.address),
		chromedp.Flag("ignore-certificate-errors-spki-list", proxy.tunnels.keyHash),
		// Close the ways round the proxy: its exception for local addresses, DNS, and UDP.
		chromedp.Flag("proxy-bypass-list", "<-loopback>"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
		chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"), // its name in the headless shell
	})
}

func prepareTab(ctx context.Context, proxy *proxy) error {
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(windowWidth, windowHeight)); err != nil {
		return err
	}
	if _, err := chromedp.CallBrowser(ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior:         cdpbrowser.SetDownloadBehaviorBehaviorDeny,
		BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
	}); err != nil {
		return err
	}
	return logIn(ctx, proxy)
}

// logIn gives the proxy's password over the pipe, since other users can read a command line.
// Chromium then remembers it for every page and worker of the window.
func logIn(ctx context.Context, proxy *proxy) error {
	listening, stop := context.WithCancel(ctx)
	defer stop()
	err := chromedp.Listen(listening, func(event any) {
		switch event := event.(type) {
		case *cdpfetch.EventRequestPaused:
			go send(listening, cdpfetch.ContinueRequest, cdpfetch.ContinueRequestParams{RequestID: event.RequestID})
		case *cdpfetch.EventAuthRequired:
			go send(listening, cdpfetch.ContinueWithAuth, cdpfetch.ContinueWithAuthParams{
				RequestID: event.RequestID,
				AuthChallengeResponse: &cdpfetch.AuthChallengeResponse{
					Response: cdpfetch.AuthChallengeResponseResponseProvideCredentials, Username: proxyUser, Password: proxy.password,
				},
			})
		}
	})
	if err != nil {
		return err
	}
	if _, err := chromedp.Call(ctx, cdpfetch.Enable, cdpfetch.EnableParams{HandleAuthRequests: new(true)}); err != nil {
		return err
	}
	navigation, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: loginURL})
	if err != nil {
		return err
	}
	// A managed policy can override the proxy. No page may be opened then.
	if !proxy.loggedIn.Load() {
		return fmt.Errorf("it does not use Dogged's proxy (%s): set `browser` to one with no proxy policy", navigation.ErrorText)
	}
	_, err = chromedp.Call(ctx, cdpfetch.Disable, cdp.Empty{})
	return err
}

// send answers an event. It fails only when the page has moved on, which the next step finds out.
func send[P, R any](ctx context.Context, command cdp.Command[P, R], params P) {
	_, _ = chromedp.Call(ctx, command, params)
}
