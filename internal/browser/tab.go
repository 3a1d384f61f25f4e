package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"dogged/internal/task"
)

const (
	quietPeriod = 500 * time.Millisecond
	// settleLimit ends the wait for a page that streams or polls, and so is never quiet.
	settleLimit = 15 * time.Second
)

// tab follows the main frame of the page that is being visited.
type tab struct {
	relay *relay
	frame cdp.FrameID

	mu        sync.Mutex
	loading   bool
	responses map[cdp.LoaderID]*network.Response
	shown     cdp.LoaderID
}

// browse takes the steps and captures the page, even after a step has failed.
func browse(ctx context.Context, relay *relay, steps []task.BrowserStep, outDir string) (Result, error) {
	t := &tab{
		relay:     relay,
		frame:     cdp.FrameID(chromedp.FromContext(ctx).Target.TargetID),
		responses: map[cdp.LoaderID]*network.Response{},
	}
	if err := chromedp.Listen(ctx, func(event any) { t.observe(ctx, event) }); err != nil {
		return Result{}, err
	}
	stepErr := t.takeAll(ctx, steps)
	relay.gate.close()
	relay.writes.waitQuiet(ctx, 0)
	if ctx.Err() != nil {
		return Result{}, cmp.Or(stepErr, ctx.Err())
	}
	url, status, failure := t.document()
	if failure != nil {
		return Result{}, cmp.Or(stepErr, failure)
	}
	result, err := capture(ctx, outDir)
	result.Status = status
	if strings.HasPrefix(result.FinalURL, "chrome-error:") { // Chromium's page for an error status with no body
		result.FinalURL = url
	}
	return result, errors.Join(stepErr, err)
}

func (t *tab) takeAll(ctx context.Context, steps []task.BrowserStep) error {
	for _, step := range steps {
		err := act(ctx, step)
		if err == nil {
			t.settle(ctx)
			_, _, err = t.document()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
	}
	return nil
}

// settle waits until the page has loaded and the network is quiet, and then for the answer to
// every write, however slow.
func (t *tab) settle(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	// The page answers only after the work that the step queued. It fails if that was a navigation.
	_ = chromedp.Do(bounded, chromedp.Evaluate[chromedp.Void](`new Promise(done => setTimeout(done))`, chromedp.EvalAwaitPromise))
	t.relay.requests.waitQuiet(bounded, quietPeriod)
	t.relay.writes.waitQuiet(ctx, 0)
	t.relay.requests.waitQuiet(bounded, 0)
}

// document returns the URL and status of the page that is shown, or why the site could not be reached.
func (t *tab) document() (url string, status int, failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	response := t.responses[t.shown]
	if response == nil {
		return "", 0, nil
	}
	key, _ := response.Headers[failureHeader].(string)
	return response.URL, int(response.Status), t.relay.failure(key)
}

func (t *tab) observe(ctx context.Context, event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch event := event.(type) {
	case *page.EventFrameStartedLoading:
		if event.FrameID == t.frame && !t.loading {
			t.loading = true
			t.relay.requests.begin()
		}
	case *page.EventFrameStoppedLoading:
		if event.FrameID == t.frame && t.loading {
			t.loading = false
			t.relay.requests.end()
		}
	case *network.EventResponseReceived:
		if event.FrameID == t.frame && event.Type == network.ResourceTypeDocument {
			t.responses[event.LoaderID] = event.Response
		}
	case *page.EventFrameNavigated:
		if event.Frame.ID == t.frame {
			t.shown = event.Frame.LoaderID
		}
	case *page.EventJavascriptDialogOpening:
		// An open dialog stops the page. Saying yes is safe: the gate judges what follows.
		go send(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
	}
}
