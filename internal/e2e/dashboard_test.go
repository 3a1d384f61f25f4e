//go:build integration

package e2e

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/task"
)

const asksLeave = `on attempt && [ ! -e done ] && reply '{"status": "needs_approval", "approval": {"reason": "it is final", "command": "touch done"}}'`

func TestDashboardAddsWatchesAndSteersATask(t *testing.T) {
	v := visit(t, newRig(t, `on attempt && { await speak; echo "halfway there"; await finish; printf '<img src=x>\033[2J\n' >done; }`))
	v.do(chromedp.Navigate(v.site + "/add"))
	v.see("h1", "Not logged in")
	v.do(chromedp.Navigate(v.loginLink))
	v.see("h1", "Add a task")

	v.fill("[name=goal]", "Make <b>it</b> so")
	v.fill("[name=checks]", "test -f done")
	v.press("button", "Add the task")
	v.see("#task-head", "running")
	v.see("h1", "Make <b>it</b> so")

	require.True(t, v.holds(`window.sameLoad = document.getElementById("history").open = true`))
	v.Touch("speak")
	v.see("#live-log", "halfway there")
	id := v.Calls()[0].TaskID
	v.press("#persistence button", "exhaustive")
	v.see("#task-head", "0 of 30 iterations")
	assert.Contains(t, v.Show(id).EventsOf(task.EventPersistence)[0].RequestedBy, "dashboard")
	v.Touch("finish")
	v.see("#why", "A scripted summary.")
	assert.True(t, v.holds(`window.sameLoad && document.getElementById("history").open`), "the page was updated in place")

	v.press("#task-head a", "Diff")
	v.see(".patch .added", `+<img src=x>\x1b[2J`)
}

func TestDashboardInboxKeepsANoteWhileOthersAreAnswered(t *testing.T) {
	v := visit(t, newRig(t, asksLeave))
	for _, id := range []string{"first", "second", "third"} {
		v.Must("add", "Publish "+id, "--id", id, checkDone)
		v.Await(id, policy.BlockedApproval)
	}
	v.do(chromedp.Navigate(v.loginLink))
	v.see(".request .exact", "touch done")
	v.fill(`[id="approval-third:1"] textarea`, "not")

	v.Must("reject", "first")
	v.see("#ended #task-first", "rejected-by-user")
	v.press(`[id="approval-second:1"] button`, "Approve")
	v.see("#ended #task-second", "complete")

	v.do(chromedp.KeyEvent(" yet\t\t\r")) // on past Approve, to Modify
	v.see("#toast", "Answered third:1 with modify.")
	v.see(`[id="approval-third:2"]`, "touch done")
	assert.Equal(t, "not yet", v.Show("third").EventsOf(task.EventApprovalAnswered)[0].Note)
	assert.True(t, v.holds(`document.querySelector(".request textarea").value === ""`), "the next approval has a note of its own")
}

func TestDashboardFormsWorkWithoutScripts(t *testing.T) {
	v := visit(t, newRig(t, asksLeave))
	v.Must("add", "Publish", "--id", "publish", checkDone)
	v.Await("publish", policy.BlockedApproval)
	_, err := chromedp.Call(v.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	require.NoError(t, err)
	v.do(chromedp.Navigate(v.loginLink), chromedp.Navigate(v.site+"/tasks/publish"))

	v.press("#cancel button", "Cancel")
	v.see("#task-head", "cancelled")
	v.press("#retry button", "Retry")
	v.see("#cancel", "Cancel")
	v.Await("publish", policy.BlockedApproval)
	v.do(chromedp.Navigate(v.site))
	v.press(".request button", "Approve")
	v.Await("publish", policy.Complete)
}

func TestDashboardLeadsToTheTemporalUI(t *testing.T) {
	v := visit(t, newRig(t, asksLeave))
	v.Must("add", "Publish the notes", "--id", "publish", "--class", "candidate", checkDone)
	v.Await("publish", policy.BlockedApproval)
	v.do(chromedp.Navigate(v.loginLink), chromedp.Navigate(v.site+"/tasks/publish"))
	v.press("#workflow", "Temporal UI")
	for _, summary := range []string{"Publish the notes", "iteration 1, AP-01, scripted"} {
		v.Until("a frame to show "+summary, func() bool {
			return v.holds(fmt.Sprintf(`[...document.querySelectorAll("iframe[title=Summary]")].some(f => f.contentDocument?.body?.textContent.includes(%q))`, summary))
		})
	}

	v.press("button", "More Actions")
	v.press("[role=menuitem]", "Send a Signal")
	v.press("dialog[open] [data-testid=signal-select-button]", "")
	v.press("dialog[open] [role=option]", "persistence")
	v.fill("dialog[open] .cm-content", `"standard"`)
	v.press("dialog[open] [data-testid=confirm-modal-button]", "")
	v.Until("the signal to arrive", func() bool { return v.Show("publish").Profile == policy.Standard })

	v.Must("add", "Another", "--id", "another", checkDone)
	v.Await("another", policy.BlockedApproval)
	filter := `DoggedState="blocked-approval" AND DoggedClass="candidate" AND DoggedProfile="standard"`
	v.do(chromedp.Navigate(v.Status().Host.TemporalUI + "/namespaces/default/workflows?query=" + url.QueryEscape(filter)))
	v.see("table", "publish")
	assert.True(t, v.holds(visibleWith("table", "another")+".length === 0"))
}
