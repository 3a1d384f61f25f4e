package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes limits the size of a config or task file.
const MaxFileBytes = 16 << 20

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileBytes>>20)
	}
	return data, withoutPath(err)
}

// withoutPath drops the path that Error would repeat.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// toText returns UTF-8 with plain newlines.
func toText(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return "", errorAt(number, "this is not UTF-8 text: save the file as UTF-8")
		}
	}
	return newlines.Replace(string(data)), nil
}
