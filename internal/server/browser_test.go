//go:build integration

package server_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"dogged/internal/login"
	"dogged/internal/testkit/temporaltest"
)

func TestCancelFromTheUIInABrowser(t *testing.T) {
	address := temporaltest.Start(t, t.TempDir()).Address()
	c := temporaltest.Dial(t, address)
	startWorker(t, c)
	run := begin(t, c, "task", parked)
	site := serveUI(t, address, temporaltest.Secret, nil)

	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WindowSize(1400, 900))...)
	defer closeBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()

	page := "/namespaces/default/workflows/task/" + run.GetRunID() + "/history"
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(login.Link(site, temporaltest.Secret, page))))
	press(ctx, t, "button", "Request Cancellation")
	press(ctx, t, "dialog[open] [data-testid=confirm-modal-button]", "")
	require.True(t, temporal.IsCanceledError(run.Get(ctx, nil)))
}

// press waits for a visible match with the given text, and clicks it.
func press(ctx context.Context, t *testing.T, selector, text string) {
	script := fmt.Sprintf(`[...document.querySelectorAll(%q)]
		.filter(e => e.checkVisibility() && e.textContent.includes(%q))
		.some(e => (e.click(), true))`, selector, text)
	require.Eventually(t, func() bool {
		pressed, err := chromedp.Run(ctx, chromedp.Evaluate[bool](script))
		return err == nil && pressed
	}, patience, 10*tick, selector)
}
