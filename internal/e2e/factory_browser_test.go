//go:build integration

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/browser"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
	"dogged/internal/testkit/rig"
)

// withBrowser gives the rig Chromium, and a PATH for the script that may start it.
func withBrowser(t *testing.T, r *rig.Rig) {
	program, err := browser.Find("")
	require.NoError(t, err)
	r.Write("../scratch/chromium", "#!/bin/sh\nPATH=/usr/bin:/bin exec "+program+` "$@"`+"\n")
	require.Equal(t, 0, r.Shell(`chmod +x "$SCRATCH/chromium"`).Code)
	r.Install("chromium", r.Scratch+"/chromium")
}

func TestBrowserWritesWaitForApprovalAndArriveOnce(t *testing.T) {
	r := newRig(t, "")
	withBrowser(t, r)
	site := newWebsite(t, map[string]string{
		"/form":   `<!doctype html><form method="post" action="/signup"><input name="q"><button>Go</button></form>`,
		"/signup": "<!doctype html>Thanks",
		"/script": `<!doctype html>Hello<script>fetch("/beacon", {method: "POST", body: "hi"})</script>`,
		"/beacon": "ok",
	})
	r.Up()
	r.Must("verify", site.URL+"/form", "--fill", "input[name=q]=bees", "--click", "button", "--expect", "Thanks")
	r.Must("verify", site.URL+"/script", "--expect", "Hello")
	first := sweep(r)
	assert.Equal(t, []policy.Lane{8, 9, 10}, lanesOf(first), "later lanes still run")
	form, script := first[1], cycleOf(t, sweep(r), policy.LaneVerification)
	assert.Equal(t, []policy.State{policy.DeferredBrowserWrite, policy.DeferredBrowserWrite}, []policy.State{form.Verdict, script.Verdict})
	assert.Empty(t, site.received())

	writes := r.Status().DeferredBrowserWrites
	require.Len(t, writes, 2)
	assert.Contains(t, writes[0].Operation, "q=bees")
	assert.Contains(t, r.Read(".dogged/data/digest.md"), "/beacon")

	for _, id := range []string{form.TaskID, script.TaskID} {
		r.Must("approve", id)
		assert.Contains(t, r.Await(id, policy.Complete).Reason, "passed")
	}
	assert.Equal(t, policy.Complete, cycleOf(t, sweep(r), policy.LaneVerification).Verdict, "the next sweep logs it")

	for answer, end := range map[string]policy.State{"reject": policy.RejectedByUser, "modify": policy.Complete} {
		r.Must("verify", site.URL+"/script", "--expect", "Hello")
		sweep(r)
		id := r.Status().PendingApprovals[0].TaskID
		r.Must(answer, id, "--note", "send nothing")
		r.Await(id, end)
	}
	assert.Equal(t, []string{"POST /signup", "POST /beacon"}, site.received())
}

func TestPilotRunsInTheSandboxUnaskedAndGetsAScreenshot(t *testing.T) {
	r := newFactory(t, "")
	r.Write("dogged.yaml", strings.Replace(r.Read("dogged.yaml"), "sandbox: off", "sandbox: required", 1))
	withBrowser(t, r)
	assert.Equal(t, policy.Complete, cycleOf(t, sweep(r), policy.LanePilot).Verdict)

	state := r.Status()
	require.Len(t, state.Verifications, 1)
	seen := state.Verifications[0]
	assert.Equal(t, task.VerificationPassed, seen.Status, seen.Detail)
	assert.True(t, strings.HasPrefix(r.Read(seen.Screenshot), "\x89PNG"))
	assert.Contains(t, r.Read(seen.DOM), "<h1>42 kg</h1>")
	assert.Equal(t, seen.Screenshot, state.Portfolio.With(portfolio.Top)[0].Pilot.Screenshot)
}

func TestBrowserWriteThatACrashCutOffIsAskedForAgain(t *testing.T) {
	r := newRig(t, "")
	withBrowser(t, r)
	var posts atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			_ = request.ParseForm() // or the server would not see the caller go
			posts.Add(1)
			<-request.Context().Done()
		}
		fmt.Fprint(w, `<!doctype html><form method="post"><button>Pay</button></form>`)
	}))
	t.Cleanup(site.Close)
	up := r.Up()
	r.Must("verify", site.URL, "--click", "button", "--expect", "Paid")
	id := cycleOf(t, sweep(r), policy.LaneVerification).TaskID
	r.Must("approve", id)
	r.Until("the write", func() bool { return posts.Load() == 1 })
	up.Crash()
	r.Up()
	assert.Contains(t, r.Await(id, policy.DeferredBrowserWrite).Reason, "may have happened")
	assert.EqualValues(t, 1, posts.Load())
}
