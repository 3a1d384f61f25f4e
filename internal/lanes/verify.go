package lanes

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"path/filepath"
	"strings"

	"dogged/internal/browser"
	"dogged/internal/fetch"
	"dogged/internal/task"
	"dogged/internal/worktree"
)

// mostWrites is how many of a page's writes an approval lists.
const mostWrites = 20

// Verifier is lane 9 for one verification at a time. A page that is down or wrong is a result, so
// its methods return no error.
type Verifier struct {
	Repo *worktree.Repo
	// Browser is the config's setting.
	Browser string
	// OutDir receives the screenshot and the DOM.
	OutDir string
}

// Look verifies a page and lets only GET and HEAD out. If the page tried to write, the verification
// is deferred, with the Request that would let it.
func (f Verifier) Look(ctx context.Context, v task.Verification) task.Verification {
	return f.open(ctx, v, func(visit browser.Visit) task.Verification {
		page, err := fetch.Get(ctx, visit.Guard, visit.URL)
		if err != nil {
			return failed(v, err)
		}
		if visit.Program, err = browser.Find(f.Browser); err != nil {
			v = judge(v, page.Status, html.UnescapeString(page.Body))
			v.Detail += fmt.Sprintf(". Only the GET was made, with no scripts, steps, DOM snapshot or screenshot: %v", err)
			return v
		}
		seen, err := browser.Look(ctx, visit)
		if v = f.saw(v, seen, err); len(seen.Writes) > 0 {
			v = deferWrites(v, visit, seen.Writes)
		}
		return v
	})
}

// Perform verifies a page whose writes a person has approved. It must be called at most once for that.
func (f Verifier) Perform(ctx context.Context, v task.Verification) task.Verification {
	return f.open(ctx, v, func(visit browser.Visit) task.Verification {
		var err error
		if visit.Program, err = browser.Find(f.Browser); err != nil {
			return failed(v, err)
		}
		for _, url := range v.Deferred.URLs {
			visit.Approved = append(visit.Approved, browser.Write{URL: url})
		}
		seen, err := browser.Perform(ctx, visit)
		v = f.saw(v, seen, err)
		v.Detail, v.Deferred = fmt.Sprintf("%s. Writes sent after approval: %d", v.Detail, len(seen.Writes)), nil
		return v
	})
}

func (f Verifier) open(ctx context.Context, v task.Verification, use func(browser.Visit) task.Verification) task.Verification {
	url := v.URL
	if v.PilotID != "" {
		served, stop, err := servePilot(ctx, f.Repo, v)
		if err != nil {
			return failed(v, err)
		}
		defer stop()
		url = served
	}
	return use(browser.Visit{Guard: fetch.NewGuard(url), URL: url, Steps: v.Steps, OutDir: f.OutDir})
}

func failed(v task.Verification, err error) task.Verification {
	v.Status, v.Detail = task.VerificationFailed, task.Clip(err.Error(), 400)
	return v
}

func (f Verifier) saw(v task.Verification, seen browser.Result, err error) task.Verification {
	if seen.Screenshot != "" {
		v.Screenshot, _ = filepath.Rel(f.Repo.Root, seen.Screenshot) // OutDir is within the workspace
		v.DOM, _ = filepath.Rel(f.Repo.Root, seen.DOM)
	}
	if err != nil {
		return failed(v, err)
	}
	return judge(v, seen.Status, seen.Title+"\n"+seen.Text)
}

func judge(v task.Verification, status int, text string) task.Verification {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	switch v.Status = task.VerificationFailed; {
	case status >= http.StatusBadRequest:
		v.Detail = fmt.Sprintf("the page answered with status %d", status)
	case !strings.Contains(words(text), words(v.Expect)):
		v.Detail = fmt.Sprintf("the page does not show %q", v.Expect)
	case v.Expect == "":
		v.Status, v.Detail = task.VerificationPassed, "the page opens"
	default:
		v.Status, v.Detail = task.VerificationPassed, fmt.Sprintf("the page shows %q", v.Expect)
	}
	return v
}

func deferWrites(v task.Verification, visit browser.Visit, writes []browser.Write) task.Verification {
	deferred := &task.DeferredWrites{Without: v.Status}
	deferred.Browser = append([]task.BrowserStep{{Action: task.BrowserGoto, URL: visit.URL}}, visit.Steps...)
	var listed []string
	for _, write := range writes[:min(len(writes), mostWrites)] {
		listed, deferred.URLs = append(listed, task.Clip(write.String(), 1_000)), append(deferred.URLs, write.URL)
	}
	deferred.Reason = "The page wants to send: " + strings.Join(listed, "; ")
	if len(writes) > mostWrites {
		deferred.Reason += fmt.Sprintf("; and %d more", len(writes)-mostWrites)
	}
	v.Status, v.Detail, v.Deferred = task.VerificationDeferred, "with its writes held back, "+v.Detail, deferred
	return v
}
