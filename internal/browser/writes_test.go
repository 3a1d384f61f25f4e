//go:build integration

package browser

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/fetch"
	"dogged/internal/task"
)

func TestWritesWaitForApprovalAndThenArriveOnce(t *testing.T) {
	overBothSchemes(t, func(t *testing.T, s, _ *site) {
		s.page("/page", `<title>Join</title><script>fetch("/scripted", {method: "POST", body: "hello"})</script>
			<form method=post action=/join onsubmit="return confirm('Sure?')"><input name=who value=old><button>Join</button></form>`)
		v := visit(t, s, fill("[name=who]", `a"b`), click("button"))

		looked, err := Look(t.Context(), v)
		require.NoError(t, err)
		assert.Empty(t, s.writes())
		assert.Equal(t, []Write{{"POST", s.URL + "/scripted", "hello", 0}, {"POST", s.URL + "/join", "who=a%22b", 0}}, looked.Writes)
		assert.Equal(t, "Join", looked.Title)

		performed, err := Perform(t.Context(), v)
		require.NoError(t, err)
		assert.Equal(t, []string{"POST /scripted hello", "POST /join who=a%22b"}, s.writes())
		assert.Equal(t, Result{
			Status: 200, FinalURL: s.URL + "/join", Title: "Thanks", Text: "Received",
			Writes: []Write{{"POST", s.URL + "/scripted", "hello", 200}, {"POST", s.URL + "/join", "who=a%22b", 200}},
		}, performed)
	})
}

func TestAWriteWhoseConnectionDropsIsNotRepeated(t *testing.T) {
	overBothSchemes(t, func(t *testing.T, s, _ *site) {
		for _, path := range []string{"/scripted", "/form"} {
			s.HandleFunc(path, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		}
		s.page("/page", `<form method=post action=/form></form><script>
			const post = () => fetch("/scripted", {method: "POST", headers: {"Idempotency-Key": "1"}})
			post().then(post).then(() => document.forms[0].id = "ready")</script>`)
		result, err := Perform(t.Context(), visit(t, s, submit("#ready")))
		require.ErrorContains(t, err, "it may have arrived")
		assert.Equal(t, []string{"POST /scripted", "POST /form"}, s.writes())
		assert.Equal(t, []string{"/scripted", "/form"}, paths(t, result.Writes))
		assert.Equal(t, []string{"/scripted"}, paths(t, result.Refused))
	})
}

func TestPerformWritesOnlyToApprovedOrigins(t *testing.T) {
	s, other := newSite(t, httptest.NewServer), newSite(t, httptest.NewServer)
	s.Handle("/moved", http.RedirectHandler(other.URL+"/redirected", http.StatusTemporaryRedirect))
	s.page("/page", `<script>fetch("`+other.URL+`/api", {method: "PUT", body: "x"})
		.catch(() => {}).then(() => fetch("/moved", {method: "POST"})).finally(() => document.body.id = "done")</script>Hello`)
	v := visit(t, s, click("#done"))
	v.Guard = fetch.NewGuard(s.URL, other.URL)

	result, err := Perform(t.Context(), v)
	require.NoError(t, err)
	assert.Empty(t, other.writes())
	assert.Equal(t, []string{"/api", "/redirected"}, paths(t, result.Refused))

	v.Approved = result.Refused
	result, err = Perform(t.Context(), v)
	require.NoError(t, err)
	assert.Equal(t, []string{"OPTIONS /api", "PUT /api x", "POST /redirected"}, other.writes())
	assert.Empty(t, result.Refused)
}

func TestPerformUploadsAFile(t *testing.T) {
	s := newSite(t, httptest.NewServer)
	s.page("/page", `<form method=post action=/upload enctype=multipart/form-data><input type=file name=f required></form>`)
	v := visit(t, s, submit("input"))
	_, err := Perform(t.Context(), v)
	require.ErrorContains(t, err, `the field "f" is not valid`)

	v.UploadRoot = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(v.UploadRoot, "report.txt"), []byte("the figures"), 0o600))
	v.Steps = []task.BrowserStep{{Action: task.BrowserUpload, Selector: "input", Value: "report.txt"}, submit("input")}
	_, err = Perform(t.Context(), v)
	require.NoError(t, err)
	require.Len(t, s.writes(), 1)
	assert.Contains(t, s.writes()[0], "the figures")
}
