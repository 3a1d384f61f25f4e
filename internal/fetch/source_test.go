package fetch

import (
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Links in want that start with / are on the test's server.
var sources = map[string]struct {
	contentType, body string
	want              []Item
}{
	"RSS in Latin-1": {
		"text/xml", `<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel><item><title>Caf` + "\xe9" + `</title>
		<link>/1</link><description>&lt;p&gt;One&lt;/p&gt;&lt;p&gt;t&lt;b&gt;w&lt;/b&gt;o&lt;/p&gt;</description></item></channel></rss>`,
		[]Item{{"Café", "/1", "One two"}},
	},
	"Atom served as a page": {
		"text/html", `<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>A</title><link href="javascript:x()"/><content>B</content></entry></feed>`,
		[]Item{{"A", "", "B"}},
	},
	"JSON Feed": {
		"application/feed+json", `{"version":"https://jsonfeed.org/version/1.1","items":[{"title":"A","url":"/a","content_html":"<i>B</i>"}]}`,
		[]Item{{"A", "/a", "B"}},
	},
	"nested records, with UTF-8 late in the body": {
		"application/json", `{"tags":[{}],` + strings.Repeat(" ", 2000) + `"data":{"hits":[{"name":"日本","html_url":"/a","url":"/api","body":"B"},{"id":7}]}}`,
		[]Item{{"日本", "/a", "B"}, {"", "", `{"id":7}`}},
	},
	"JSON without records": {"application/json", `{"up": [1, 2]}`, []Item{{"", "/", `{"up": [1, 2]}`}}},
	"page": {
		"text/html", `<title>News</title><nav><a href="/home">Home</a></nav><script>x()</script><h1>Top</h1>
		<a href="a#more">First</a> <a href="/a">Again</a> <a href="#up">Up</a> <a href="mailto:a@b.test">Mail</a>`,
		[]Item{{"News", "/", "Top First Again Up Mail"}, {"First", "/a", ""}},
	},
	"plain text": {"text/plain", "a <b>\r\nc", []Item{{"", "/", "a <b> c"}}},
}

func TestSource(t *testing.T) {
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			site, guard := serveBody(t, source.contentType, source.body)
			items, err := Source(t.Context(), guard, site+"/")
			require.NoError(t, err)
			for i := range items {
				items[i].Link = strings.TrimPrefix(items[i].Link, site)
			}
			assert.Equal(t, source.want, items)
		})
	}
}

func TestSourceIsBounded(t *testing.T) {
	long := strings.Repeat("é", 2000)
	entry := `{"title":"` + long + `","url":"/` + long + `","text":"` + long + `"}`
	site, guard := serveBody(t, "application/json", "["+strings.Repeat(entry+",", 99)+entry+"]")
	items, err := Source(t.Context(), guard, site)
	require.NoError(t, err)
	require.Len(t, items, maxItems)
	assert.Equal(t, maxTitleLength, utf8.RuneCountInString(items[0].Title))
	assert.Equal(t, maxTextLength, utf8.RuneCountInString(items[0].Text))
	assert.Empty(t, items[0].Link)
}

func TestSourceSaysWhatIsWrong(t *testing.T) {
	for contentType, want := range map[string]string{"application/json": "invalid JSON", "image/png": `this is "image/png"`} {
		site, guard := serveBody(t, contentType, "{oops")
		_, err := Source(t.Context(), guard, site)
		require.ErrorContains(t, err, want)
	}
	site, guard := serve(t, http.NotFound)
	_, err := Source(t.Context(), guard, site)
	require.ErrorContains(t, err, "answered 404 Not Found")
}

func FuzzSourceLinksAreWebAddresses(f *testing.F) {
	for _, source := range sources {
		f.Add(source.contentType, source.body)
	}
	f.Fuzz(func(t *testing.T, contentType, body string) {
		items, _ := parseSource(Page{FinalURL: "http://site.test/", ContentType: contentType, Body: body}, []byte(body))
		for _, item := range items {
			assert.Regexp(t, `^$|^https?://`, item.Link)
			assert.NotContains(t, item.Title+item.Text, "\n")
		}
	})
}
