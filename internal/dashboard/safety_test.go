package dashboard_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
)

const (
	markup = "<script>x()</script>\x1b[2J\u202e"
	asText = `&lt;script&gt;x()&lt;/script&gt;`
)

func TestMarkupAndEscapesShowAsText(t *testing.T) {
	s := newSite(t)
	s.park("asks", task.Request{Reason: markup, Command: markup, Browser: []task.BrowserStep{{Action: task.BrowserFill, Value: markup}}})
	s.add(task.Spec{ID: "odd", Goal: markup, Checks: task.List{markup}})
	s.record(ledger.Record{TaskID: "odd", State: policy.Complete, Reason: markup, Report: ledger.Report{Summary: markup}, Rows: ledger.Rows{
		Attempts: []task.Attempt{{TaskID: "odd", Iteration: 1, ApproachID: "AP-01", Note: markup, Learning: markup, Denied: []string{markup}}},
		Events:   []task.Event{{Key: "1", TaskID: "odd", Type: task.EventReview, Message: markup, Findings: []policy.Finding{{Summary: markup}}}},
		Failures: []task.Failure{{TS: time.Now(), TaskID: "odd", Slug: markup, Evidence: markup}},
	}})
	s.write("odd", gittest.Files{"001-attempt/stdout.log": markup, "result.md": markup})
	_, err := s.AddCandidate(markup, markup, "tester")
	require.NoError(t, err)

	for _, path := range []string{
		"/", "/inbox", "/tasks", "/tasks?q=" + url.QueryEscape(markup), "/tasks/asks", "/tasks/odd", "/tasks/odd/logs",
		"/tasks/odd/files/result.md", "/antipatterns", "/portfolio", "/digest",
	} {
		page := s.page(path)
		assert.Contains(t, page, asText, path)
		assert.NotContains(t, page, "<script>", path)
		assert.False(t, strings.ContainsAny(page, "\x1b\u202e"), path)
	}
}

func TestAnApprovalShowsItsWholeCommand(t *testing.T) {
	s := newSite(t)
	long := strings.Repeat("echo step\n", 2000)
	s.park("asks", task.Request{Command: long + "rm data\r\x1b[Kls\x00"})
	assert.Contains(t, s.page("/"), long+`rm data\r\x1b[Kls\x00</pre>`)
}

func TestRefusedRequestsChangeNothing(t *testing.T) {
	s := newSite(t)
	for want, headers := range map[int][][]string{
		http.StatusUnauthorized: {{"Authorization", ""}},
		http.StatusForbidden:    {{"Host", "dogged.example"}, {"Origin", "http://127.0.0.1:3000"}, {"Sec-Fetch-Site", "cross-site"}},
	} {
		for _, header := range headers {
			assert.Equal(t, want, s.send("/pause", url.Values{}, header...).Code, header)
		}
	}
	assert.Equal(t, http.StatusNotFound, s.send("/pause", nil).Code, "a GET is no change")
	assert.NotContains(t, s.page("/"), "work is paused")

	sent := s.send("/pause", url.Values{}, "Origin", origin, "Referer", origin+"/tasks?page=2")
	assert.Equal(t, origin+"/tasks?page=2", sent.Header().Get("Location"))
	assert.Contains(t, s.page("/"), "work is paused")
	assert.Equal(t, "/", s.send("/resume", url.Values{}, "Referer", "http://elsewhere.example/").Header().Get("Location"))
}

func TestAnAnswerMustNameItsApproval(t *testing.T) {
	s := newSite(t)
	s.park("asks", task.Request{Command: "true"})
	answer := func(id, decision string) string {
		response := s.send("/approvals/"+id, url.Values{"decision": {decision}}, "Accept", "text/plain")
		return http.StatusText(response.Code) + ": " + response.Body.String()
	}
	assert.Contains(t, answer("asks", "approve"), "Bad Request: asks is a task")
	assert.Contains(t, answer("asks:2", "approve"), "Not Found")
	assert.Contains(t, answer("asks:1", "modify"), "Bad Request: modify needs a note")
	assert.Contains(t, answer("asks:1", "maybe"), "Bad Request: unknown decision")
}

func TestArtifactsAreNeverPagesAndStayInTheirFolder(t *testing.T) {
	s := newSite(t)
	s.add(task.Spec{ID: "a", Goal: "Verify"})
	s.write("a", gittest.Files{"dom.html": markup, "logo.svg": markup, "shot.png": markup})
	for name, want := range map[string]string{"dom.html": "text/plain; charset=utf-8", "logo.svg": "text/plain; charset=utf-8", "shot.png": "image/png"} {
		header := s.send("/artifacts/a/"+name, nil).Header()
		assert.Equal(t, want, header.Get("Content-Type"))
		assert.Equal(t, "nosniff", header.Get("X-Content-Type-Options"))
		assert.Contains(t, header.Get("Content-Security-Policy"), "sandbox;")
	}
	require.NoError(t, os.Symlink(filepath.Join(s.Workspace.Root, "dogged.yaml"), filepath.Join(s.Workspace.Artifacts("a"), "link.md")))
	for _, path := range []string{"/artifacts/a/link.md", "/tasks/a/files/link.md", "/artifacts/a/..%2F..%2Fstate%2Fid", "/artifacts/..%2Fstate/id", "/artifacts/a/"} {
		assert.Equal(t, http.StatusNotFound, s.send(path, nil).Code, path)
	}
}

func TestAgentsLinkOnlyToTheWeb(t *testing.T) {
	s := newSite(t)
	s.add(task.Spec{ID: "a", Goal: "Criticise"})
	s.write("a", gittest.Files{"r.md": "**bold** [web](https://example.com/a) [script](javascript:x()) [local](/pause) ![pixel](https://example.com/p.png)"})
	assert.Contains(t, s.page("/tasks/a/files/r.md"), `<p><strong>bold</strong> <a href="https://example.com/a">web</a> script local pixel</p>`)

	_, err := s.Ledger.ChangeFactory("", func(c *ledger.Change) (string, error) {
		candidate, _ := c.Portfolio.Add(portfolio.Idea{Title: "Hive scale"}, "tester", time.Now())
		candidate.Evidence = []portfolio.Evidence{{URL: "https://example.com/b"}, {URL: "mailto:a@example.com"}}
		candidate.Critique = &portfolio.Critique{Report: ".dogged/artifacts/a/r.md"}
		return "", nil
	})
	require.NoError(t, err)
	page := s.page("/portfolio")
	assert.Contains(t, page, `href="https://example.com/b"`)
	assert.Contains(t, page, `href="/tasks/a/files/r.md"`)
	assert.NotContains(t, page, "mailto:")
}
