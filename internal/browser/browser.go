// Package browser drives a real Chromium that lets only GET and HEAD out until a person approves.
//
// The rule is kept outside the browser. Chromium's only way out is a proxy in this process, which
// reads every request, https included, whichever page, frame or worker made it.
package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"dogged/internal/fetch"
	"dogged/internal/task"
)

const defaultTimeout = 2 * time.Minute

// Visit says what to do in the browser.
type Visit struct {
	Program    string // from Find
	Guard      fetch.Guard
	URL        string // opened first, if set
	Steps      []task.BrowserStep
	Approved   []Write       // writes that the person saw, whose origins Perform may also write to
	UploadRoot string        // the only folder to upload from, and the base of relative paths
	OutDir     string        // receives screenshot.png and dom.html; if empty, neither is kept
	Timeout    time.Duration // for the whole visit; two minutes if zero
}

// Result is the page as the visit left it.
type Result struct {
	Status     int
	FinalURL   string
	Title      string
	Text       string  // as rendered, clipped
	Screenshot string  // a path
	DOM        string  // a path
	Writes     []Write // blocked by Look, or sent by Perform
	Refused    []Write // blocked by Perform: to an origin that was not approved, or a retry
}

// Write is a request other than GET and HEAD.
type Write struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Body   string `json:"body,omitempty"`   // its start
	Status int    `json:"status,omitempty"` // the site's answer, if it gave one
}

// String returns the write on one line.
func (w Write) String() string {
	if w.Body == "" {
		return fmt.Sprintf("%s %q", w.Method, w.URL)
	}
	return fmt.Sprintf("%s %q %q", w.Method, w.URL, w.Body)
}

// Look makes the visit and lets only GET and HEAD out. The Result lists the writes that it
// blocked, even with an error: a step may have failed for want of one of them.
func Look(ctx context.Context, v Visit) (Result, error) {
	gate := newGate(nil)
	result, err := v.run(ctx, gate, v.Guard.Transport())
	_, result.Writes = gate.writes()
	return result, err
}

// Perform makes a visit that a person approved. Writes go out, each once, and only to the origins
// of the visit's URL, steps and approved writes. The Result lists them even with an error, after
// which the visit must not simply be made again.
func Perform(ctx context.Context, v Visit) (Result, error) {
	gate := newGate(v.approvedURLs())
	result, err := v.run(ctx, gate, v.Guard.Transport())
	result.Writes, result.Refused = gate.writes()
	for _, write := range result.Writes {
		if write.Status == 0 {
			err = errors.Join(err, fmt.Errorf("%s %q got no answer: it may have arrived, so it was not sent again", write.Method, write.URL))
		}
	}
	return result, err
}

func (v Visit) run(ctx context.Context, gate *gate, upstream http.RoundTripper) (Result, error) {
	steps, err := v.plan()
	if err != nil {
		return Result{}, err
	}
	timeout := cmp.Or(v.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("the visit took longer than %s: %w", timeout, context.DeadlineExceeded))
	defer cancel()

	proxy, err := startProxy(ctx, gate, upstream)
	if err != nil {
		return Result{}, err
	}
	defer proxy.close()
	result, err := withChromium(ctx, v.Program, proxy, func(ctx context.Context) (Result, error) {
		return browse(ctx, proxy.relay, steps, v.OutDir)
	})
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w (%s)", context.Cause(ctx), err.Error())
	}
	return result, err
}

func (v Visit) approvedURLs() []string {
	urls := []string{v.URL}
	for _, step := range v.Steps {
		urls = append(urls, step.URL)
	}
	for _, write := range v.Approved {
		urls = append(urls, write.URL)
	}
	return urls
}
