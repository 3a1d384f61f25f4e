package task

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"日本語 é 👩\u200d💻\n\tnext": "日本語 é 👩\u200d💻\n\tnext",
		"rm -rf ~\rls":           `rm -rf ~\rls`,
		"\x1b]0;title\a\x00":     `\x1b]0;title\a\x00`,
		"\u009b2J":               `\u009b2J`,
		"a\u202eb\u200bc":        `a\u202eb\u200bc`,
		"ok\U000e0072\u00ad":     `ok\U000e0072\u00ad`,
		"\x9b":                   "\ufffd",
	} {
		assert.Equal(t, want, Visible(text))
	}
}

func TestClipCountsCharacters(t *testing.T) {
	assert.Equal(t, "日本語", Clip("日本語", 3))
	assert.Equal(t, "日本…", Clip("日本語だ", 3))
	assert.Equal(t, "first", FirstLine("\r\n first \r\nlast\r\n", 10))
	assert.Equal(t, "last", LastLine("first\r\n last \r\n\r\n", 10))
}
