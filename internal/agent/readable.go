package agent

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode"
)

// Readable copies any kind's stdout to w as text for people: messages, tool
// calls and errors. Other lines pass through, so log may start in the middle of
// one. Control characters are dropped, and each line is written as it arrives.
func Readable(w io.Writer, log io.Reader) error {
	p := &printer{w: w}
	p.lines.each = p.line
	if _, err := io.Copy(p, log); err != nil {
		return err
	}
	p.lines.flush()
	p.endMessage()
	return p.err
}

type printer struct {
	w     io.Writer
	err   error
	lines lineWriter
	// midMessage says that the last line printed is still open; last is the last one closed.
	midMessage bool
	last       string
}

// Write implements io.Writer, and fails once w has.
func (p *printer) Write(data []byte) (int, error) {
	n, _ := p.lines.Write(data)
	return n, p.err
}

func (p *printer) line(line []byte) {
	kind := sourceOf(line)
	if kind == Command {
		p.endMessage()
		p.print(string(line) + "\n")
		return
	}
	for _, e := range programs[kind].decode(line) {
		if e.what == saidMore {
			p.print(e.text)
			p.midMessage = true
		} else if text := e.readable(); text != "" && (e.what != finished || text != p.last) {
			p.endMessage()
			p.print(text + "\n")
			p.last = text
		}
	}
}

func (e event) readable() string {
	prefix, text := "", oneLine(cmp.Or(e.complaint.text, e.text))
	switch e.what {
	case said, finished:
		return strings.TrimSpace(e.text)
	case toolBegan:
		prefix = "> "
	case toolEnded:
		prefix = "  failed: "
	case toolDenied:
		return strings.TrimSuffix("  denied: "+text, ": ")
	case retrying:
		prefix = "warning: "
	case failed:
		prefix = "error: "
	}
	if prefix == "" || text == "" {
		return ""
	}
	return prefix + text
}

func (p *printer) endMessage() {
	if p.midMessage {
		p.print("\n")
	}
	p.midMessage = false
}

func (p *printer) print(text string) {
	if p.err != nil {
		return
	}
	_, p.err = io.WriteString(p.w, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, terminalCodes().ReplaceAllString(text, "")))
}

// envelope has the fields by which the CLIs' events can be told apart.
type envelope struct {
	Type, Message   string
	OpenCodeSession string `json:"sessionID"`
	CopilotSession  string `json:"sessionId"`
	ClaudeSession   string `json:"session_id"`
	ID, Timestamp   string
}

var geminiTypes = []string{"init", "message", "tool_use", "tool_result", "error", "result"}

// sourceOf is the kind whose event line is, or Command for any other line.
func sourceOf(line []byte) Kind {
	if !looksLikeEvent(line) {
		return Command
	}
	e := parse[envelope](line)
	group, _, dotted := strings.Cut(e.Type, ".")
	switch {
	case e.Type == "":
		return Command
	case e.OpenCodeSession != "":
		return OpenCode
	case e.CopilotSession != "", e.ID != "" && e.Timestamp != "":
		return Copilot
	case e.ClaudeSession != "" && e.Type != "init":
		return Claude
	case e.Timestamp != "" && slices.Contains(geminiTypes, e.Type):
		return Gemini
	case dotted && slices.Contains([]string{"thread", "turn", "item"}, group), e.Type == "error" && e.Message != "":
		return Codex
	}
	return Command
}
