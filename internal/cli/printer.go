package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/lipgloss"
	"golang.org/x/term"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// printer writes for people. Whatever it is given is shown as text, with control characters made
// visible; only its own styles reach the terminal. It uses none when piped, or under NO_COLOR.
type printer struct {
	*os.File
	renderer *lipgloss.Renderer
	mu       sync.Mutex
}

// styled is text that is safe to print as it is.
type styled string

func newPrinter(file *os.File) *printer {
	return &printer{File: file, renderer: lipgloss.NewRenderer(file)}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (p *printer) paint(style lipgloss.Style, text string) styled {
	lines := strings.Split(task.Visible(text), "\n")
	for i, line := range lines { // lipgloss would pad them to a block
		lines[i] = style.TabWidth(lipgloss.NoTabConversion).Render(line)
	}
	return styled(strings.Join(lines, "\n"))
}

func (p *printer) colour(ansi, text string) styled {
	return p.paint(p.renderer.NewStyle().Foreground(lipgloss.Color(ansi)), text)
}

func (p *printer) bad(text string) styled  { return p.colour("1", text) }
func (p *printer) good(text string) styled { return p.colour("2", text) }
func (p *printer) warn(text string) styled { return p.colour("3", text) }
func (p *printer) cool(text string) styled { return p.colour("6", text) }
func (p *printer) bold(text string) styled { return p.paint(p.renderer.NewStyle().Bold(true), text) }
func (p *printer) dim(text string) styled  { return p.paint(p.renderer.NewStyle().Faint(true), text) }

func plain(text string) styled { return styled(task.Visible(text)) }

func (p *printer) state(state policy.State) styled {
	switch text := string(state); {
	case state == policy.Complete:
		return p.good(text)
	case state.Phase() == policy.Parked:
		return p.warn(text)
	case state.Phase() == policy.Working:
		return p.cool(text)
	default:
		return p.bad(text)
	}
}

// line prints one line. Its arguments are made visible, unless they are styled.
func (p *printer) line(format string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case styled, int, int64, float64:
		default:
			args[i] = plain(fmt.Sprint(arg))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprintf(p.File, format+"\n", args...)
}

func (p *printer) note(text string) { p.line("%s", p.dim(text)) }

func (p *printer) heading(text string) { p.line("\n%s", p.bold(text)) }

// block prints text of any number of lines, indented.
func (p *printer) block(text string) {
	p.line("  %s", strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  "))
}

// table prints rows in columns, as wide as they show, with Japanese text and colours.
func (p *printer) table(rows [][]styled) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], lipgloss.Width(string(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString("  " + string(cell) + strings.Repeat(" ", widths[i]-lipgloss.Width(string(cell))))
		}
		p.line("%s", styled(strings.TrimRight(line.String(), " ")))
	}
}

func printJSON[T any](p *printer, value T) error {
	encoder := json.NewEncoder(p.File)
	encoder.SetEscapeHTML(false)
	if isTerminal(p.File) {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}
