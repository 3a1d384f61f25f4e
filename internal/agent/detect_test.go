package agent

import (
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var wednesdayNoon = time.Date(2026, time.January, 28, 12, 0, 0, 0, time.UTC)

type labelledMessage struct{ class, reset, text string }

func labelledMessages(tb testing.TB) (messages []labelledMessage) {
	table, err := os.ReadFile("testdata/messages.tsv")
	require.NoError(tb, err)
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		messages = append(messages, labelledMessage{cells[1], cells[2], cells[3]})
	}
	return messages
}

func TestMessagesAreClassifiedWithTheirResets(t *testing.T) {
	d := newDetector(Request{Env: []string{"TZ=UTC"}})
	for _, message := range labelledMessages(t) {
		got := labelledMessage{class: "failed", text: message.text}
		if outage := d.outage(complaint{text: message.text}, wednesdayNoon); outage != nil {
			got.class = string(outage.Trigger)
			if !outage.ResetAt.IsZero() {
				got.reset = outage.ResetAt.Format(time.RFC3339Nano)
			}
		}
		assert.Equal(t, message, got)
	}
}

func TestClockTimeIsInTheAgentsZone(t *testing.T) {
	d := newDetector(Request{Config: Config{Env: map[string]string{"TZ": "Asia/Tokyo"}}})
	outage := d.outage(complaint{text: "Usage limit reached. Try again at 10:00 PM."}, wednesdayNoon)
	assert.Equal(t, wednesdayNoon.Add(time.Hour), outage.ResetAt)
}

func TestResetRollsIntoTheNextYear(t *testing.T) {
	reset := parseReset("resets Jan 2, 3pm", time.Date(2026, time.December, 30, 0, 0, 0, 0, time.UTC))
	assert.Equal(t, time.Date(2027, time.January, 2, 15, 0, 0, 0, time.UTC), reset)
}

func FuzzReset(f *testing.F) {
	for _, message := range labelledMessages(f) {
		f.Add(message.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if reset := parseReset(text, wednesdayNoon); !reset.IsZero() {
			require.WithinRange(t, reset, wednesdayNoon, wednesdayNoon.Add(maxReset))
		}
	})
}

// FuzzEchoedPrompt holds that no prompt, sent back as it is, can pass for an outage.
func FuzzEchoedPrompt(f *testing.F) {
	for _, message := range labelledMessages(f) {
		f.Add("Fix this:\n" + message.text)
	}
	f.Fuzz(func(t *testing.T, prompt string) {
		d := newDetector(Request{Prompt: prompt})
		require.Nil(t, d.outage(complaint{text: prompt, raw: true}, wednesdayNoon))
	})
}

func requireOneLine(t *testing.T, text string) {
	require.NotContains(t, text, "\n")
	require.NotContains(t, text, "\x1b")
	require.True(t, utf8.ValidString(text))
	require.Less(t, utf8.RuneCountInString(text), 2*maxCause)
}
