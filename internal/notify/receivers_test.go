package notify

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/ledger"
)

func parcelTo(t *testing.T, address string) parcel {
	return parcel{Delivery: ledger.Delivery{ID: "id", Payload: []byte(`{"text":"$(touch run)"}`)}, address: address, root: t.TempDir()}
}

func TestTheCommandGetsALineOnStdin(t *testing.T) {
	p := parcelTo(t, "cat >got")
	require.NoError(t, runCommand(t.Context(), p))
	got, err := os.ReadFile(filepath.Join(p.root, "got"))
	require.NoError(t, err)
	assert.Equal(t, string(p.Payload)+"\n", string(got))
	assert.EqualError(t, runCommand(t.Context(), parcelTo(t, "echo no mailer >&2; exit 7")), "exit status 7: no mailer")
}

func TestATimeoutEndsTheCommandsChildren(t *testing.T) {
	p := parcelTo(t, "sleep 600 >pipe & wait")
	path := filepath.Join(p.root, "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() { ended <- runCommand(ctx, p) }()

	pipe, err := os.Open(path) // it opens once the child has, and ends when the child does
	require.NoError(t, err)
	defer pipe.Close()
	cancel()
	assert.Error(t, <-ended)
	_, err = io.ReadAll(pipe)
	assert.NoError(t, err)
}

func TestWebhookErrorsLeaveTheURLOut(t *testing.T) {
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, r.URL.Path+"/", http.StatusFound)
		}
	}))
	p := parcelTo(t, hook.URL+"/hunter2?key=hunter2")
	assert.EqualError(t, post(t.Context(), p), "it answered 302 Found")
	hook.Close()
	err := post(t.Context(), p)
	require.ErrorContains(t, err, "connection refused")
	assert.NotRegexp(t, `hunter2|127\.0\.0\.1`, err.Error())
}

func TestInertTextCannotPingOrLink(t *testing.T) {
	for text, want := range map[string]string{
		"It is done. 修正 v1.2":          "It is done. 修正 v1.2",
		"<!channel> & <@U1>":           "&lt;!channel&gt; &amp; &lt;@¦U1&gt;",
		"@everyone":                    "@¦everyone",
		"see https://example.com/x":    "see https:¦//example.¦com/x",
		"[here](/x)":                   "[here]¦(/x)",
		"ok\nNext: `dogged approve x`": "ok Next: 'dogged approve x'",
		"\x1b[2J\u202e":                `\x1b[2J\u202e`,
	} {
		assert.Equal(t, want, strings.ReplaceAll(inert(text), gap, "¦"))
	}
}
