package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/task"
)

func TestBadStepsAreRefusedBeforeTheBrowserStarts(t *testing.T) {
	root, outside := t.TempDir(), filepath.Join(t.TempDir(), "private.txt")
	require.NoError(t, os.WriteFile(outside, nil, 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "link")))
	climbing, err := filepath.Rel(root, outside)
	require.NoError(t, err)
	upload := func(file string) task.BrowserStep {
		return task.BrowserStep{Action: task.BrowserUpload, Selector: "input", Value: file}
	}
	for step, want := range map[task.BrowserStep]string{
		{Action: task.BrowserGoto, URL: "file://" + outside}:  "must start with http://",
		{Action: task.BrowserGoto, URL: "javascript:close()"}: "must start with http://",
		{Action: task.BrowserClick}:                           "needs a CSS selector",
		{Selector: "a"}:                                       "must be one of",
		upload(outside):                                       "only files inside",
		upload(climbing):                                      "only files inside",
		upload("link"):                                        "only files inside",
		upload("."):                                           "only a regular file",
		upload("missing"):                                     "no such file",
	} {
		_, err := Perform(t.Context(), Visit{Program: filepath.Join(root, "none"), URL: "http://site.test", UploadRoot: root, Steps: []task.BrowserStep{step}})
		require.ErrorContains(t, err, want, step)
	}
	_, err = Visit{URL: "http://site.test", Steps: []task.BrowserStep{upload(outside)}}.plan()
	require.ErrorContains(t, err, "no folder to upload from")
	_, err = Visit{}.plan()
	require.ErrorContains(t, err, "no page to open")
}

func TestTheFirstPageIsOpenedOnce(t *testing.T) {
	steps := []task.BrowserStep{{Action: task.BrowserGoto, URL: "http://site.test"}}
	planned, err := Visit{URL: "http://site.test", Steps: steps}.plan()
	require.NoError(t, err)
	assert.Equal(t, steps, planned)
}
