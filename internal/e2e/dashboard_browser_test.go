//go:build integration

package e2e

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

// visitor is a person at the dashboard of a real `dogged up`, in Chromium.
type visitor struct {
	*rig.Rig
	ctx context.Context
	// site is the dashboard's URL, and loginLink the one that `up` printed.
	site, loginLink string
}

func visit(t *testing.T, r *rig.Rig) *visitor {
	printed := regexp.MustCompile(`Dashboard +((http://[^/]+)\S+)`).FindStringSubmatch(r.Up().Output().Stdout)
	require.NotNil(t, printed)
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.StartTimeout(rig.Patience), chromedp.WindowSize(1600, 1600),
	})...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	require.NoError(t, chromedp.Do(ctx)) // the browser lives as long as the context of its first use
	return &visitor{Rig: r, ctx: ctx, loginLink: printed[1], site: printed[2]}
}

func (v *visitor) do(steps ...chromedp.Action[chromedp.Void]) {
	v.T.Helper()
	ctx, cancel := context.WithTimeout(v.ctx, rig.Patience)
	defer cancel()
	require.NoError(v.T, chromedp.Do(ctx, steps...))
}

// holds reports whether an expression is true in the page. While a page loads, none is.
func (v *visitor) holds(expression string) bool {
	held, err := chromedp.Run(v.ctx, chromedp.Evaluate[bool](expression))
	return err == nil && held
}

// visibleWith is an expression for the visible elements that match a selector and hold a text.
func visibleWith(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility() && e.textContent.includes(%q))`, selector, text)
}

func (v *visitor) see(selector, text string) {
	v.T.Helper()
	v.Until(selector+" to show "+text, func() bool { return v.holds(visibleWith(selector, text) + ".length > 0") })
}

func (v *visitor) press(selector, text string) {
	v.T.Helper()
	v.Until(selector+" "+text+" to be pressed", func() bool {
		return v.holds(visibleWith(selector, text) + ".some(e => !e.disabled && (e.click(), true))")
	})
}

func (v *visitor) fill(selector, text string) {
	v.T.Helper()
	v.Until(selector+" to take the focus", func() bool {
		return v.holds(visibleWith(selector, "") + ".some(e => (e.focus(), e === document.activeElement))")
	})
	v.do(chromedp.KeyEvent(text))
}
