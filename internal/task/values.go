package task

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// List is a list of strings that may also be written as one string.
type List []string

// UnmarshalJSON accepts a list of strings, or one.
func (l *List) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*l = List{""}
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]string)(l))
}

// Duration is a length of time written with its unit, such as 90s, 30m or 2h.
type Duration time.Duration

// String returns the duration as users write it.
func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText writes the duration with its unit.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a duration. A bare number is refused, since it could mean seconds or minutes.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a length of time: write one like 90s, 30m or 2h", text)
	}
	*d = Duration(parsed)
	return nil
}

// Clip shortens text to at most the given number of characters, and marks the cut.
func Clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most-1]) + "…"
}

// FirstLine returns the first line of text that is not blank, clipped.
func FirstLine(text string, most int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return Clip(strings.TrimSpace(line), most)
}

// LastLine returns the last line of text that is not blank, clipped.
func LastLine(text string, most int) string {
	text = strings.TrimSpace(text)
	return FirstLine(text[strings.LastIndexByte(text, '\n')+1:], most)
}

// Visible writes out the characters that could steer a terminal or hide or reorder text, so that
// what a person reads is what is there. Newlines and tabs stay, as do the joiners that emoji and
// some scripts need.
func Visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		hidden := unicode.IsControl(r) || unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp)
		if hidden && r != '\n' && r != '\t' && !unicode.Is(unicode.Join_Control, r) {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
