package proc

import (
	"errors"
	"io"
	"os"
	"strings"
)

// Tail returns at most the last maxBytes bytes of a file, without those that are not valid UTF-8.
func Tail(path string, maxBytes int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	tail := make([]byte, min(info.Size(), int64(max(maxBytes, 0))))
	n, err := file.ReadAt(tail, info.Size()-int64(len(tail)))
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	return strings.ToValidUTF8(string(tail[:n]), ""), nil
}
