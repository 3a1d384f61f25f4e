package lanes

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"dogged/internal/reply"
)

func TestEvidenceReachesOnlyThePrivateHostsThatTheUserNamed(t *testing.T) {
	named := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer named.Close()
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
	defer other.Close()

	proposed := reply.Idea{Title: "An idea", Evidence: []string{"a post (" + named.URL + "/a_(b)).", other.URL, "hearsay"}}
	evidence := Substantiate(t.Context(), []reply.Idea{proposed}, []string{named.URL})[0].Evidence
	assert.Equal(t, named.URL+"/a_(b)", evidence[0].URL)
	assert.Equal(t, []bool{false, true, false}, []bool{evidence[0].Dead, evidence[1].Dead, evidence[2].Dead})
	assert.False(t, reached.Load())
}

func TestASourcesKeyStaysOutOfThePrompt(t *testing.T) {
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	source := ReadSources(t.Context(), []string{strings.Replace(site.URL, "//", "//me:hunter2@", 1) + "/feed?key=hunter2"})[0]
	assert.Equal(t, site.URL+"/feed", source.URL)
	assert.Contains(t, source.Error, "404")
	assert.NotContains(t, source.Error, "hunter2")
}
