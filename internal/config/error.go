package config

import (
	"errors"
	"fmt"
	"strings"

	"dogged/internal/task"
)

// Error is a fault in a config or task file.
type Error struct {
	File string
	// Line is 0 if the fault is in the file as a whole.
	Line int
	Err  error
}

// Error returns "file:line: cause", safe to print on a terminal.
func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d", e.File, e.Line)
	}
	return task.Visible(place + ": " + e.Err.Error())
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// errorAt makes an *Error that inFile completes.
func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

func inFile(file string, err error) error {
	if located, ok := errors.AsType[*Error](err); ok {
		return &Error{File: file, Line: located.Line, Err: located.Err}
	}
	return &Error{File: file, Err: err}
}

// fault is a problem with the field at a dotted path.
func fault(path, format string, args ...any) error {
	return &task.FieldError{Field: path, Err: fmt.Errorf(format, args...)}
}

// under moves a field's fault below the given path.
func under(path string, err error) error {
	if field, ok := errors.AsType[*task.FieldError](err); ok {
		return &task.FieldError{Field: join(path, field.Field), Err: field.Err}
	}
	return err
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// brief keeps a quotation from a file short enough for a message.
func brief(text string) string { return task.Clip(text, 60) }
