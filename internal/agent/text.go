package agent

import (
	"strings"
	"unicode"
)

const (
	maxMessage = 1 << 20
	maxCause   = 240 // characters
)

var terminalCodes = anyOf(`\x1b\[[0-9;?]*[a-z]`)

// oneLine makes an agent's text short, and safe to show in a terminal.
func oneLine(text string) string {
	text = terminalCodes().ReplaceAllString(text[:min(len(text), 16*maxCause)], "")
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > maxCause {
		return string(line[:maxCause-1]) + "…"
	}
	return string(line)
}

// lastOf is the end of a message, where its reply is, as valid UTF-8.
func lastOf(message string) string {
	return strings.ToValidUTF8(message[max(0, len(message)-maxMessage):], "?")
}

func straightQuotes(text string) string { return strings.ReplaceAll(text, "’", "'") }
