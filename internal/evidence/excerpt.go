package evidence

import "strings"

// Excerpt is a stretch of a log, in readable form.
type Excerpt struct {
	Log
	From, To int64
	Text     string
}

// Before returns the whole lines among the n bytes that end at an offset.
func (l Log) Before(to, n int64) (Excerpt, error) {
	upTo := l.cut(to)
	return l.excerpt(upTo.TailStart(n), upTo.Size)
}

// After returns the whole lines among the n bytes that start at an offset.
func (l Log) After(from, n int64) (Excerpt, error) {
	from = l.cut(from).Size
	upTo := l.cut(from + n)
	if end := upTo.LastLineEnd(); upTo.Size < l.Size && end > from {
		return l.excerpt(from, end)
	}
	return l.excerpt(from, upTo.Size)
}

// cut returns the log as it was when it had this size.
func (l Log) cut(size int64) Log {
	l.Size = min(max(size, 0), l.Size)
	return l
}

func (l Log) excerpt(from, to int64) (Excerpt, error) {
	var text strings.Builder
	err := l.Copy(&text, from, to)
	return Excerpt{Log: l, From: from, To: to, Text: text.String()}, err
}
