package agent

import "bytes"

// maxLine leaves room for a message of maxMessage, escaped. A longer line is cut and the rest dropped.
const maxLine = 8 << 20

// lineWriter passes each line written to it to each, in bounded memory.
type lineWriter struct {
	each    func(line []byte)
	pending []byte
}

// Write implements io.Writer.
func (w *lineWriter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		piece, complete := bytes.CutSuffix(piece, []byte("\n"))
		w.pending = append(w.pending, piece[:min(len(piece), maxLine-len(w.pending))]...)
		if complete {
			w.each(w.pending)
			w.pending = w.pending[:0]
		}
	}
	return len(data), nil
}

// flush passes on a last line that has no newline.
func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.each(w.pending)
		w.pending = nil
	}
}

// looksLikeEvent spares the JSON decoder from other output.
func looksLikeEvent(line []byte) bool { return bytes.HasPrefix(line, []byte(`{"`)) }
