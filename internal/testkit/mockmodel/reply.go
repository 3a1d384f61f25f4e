package mockmodel

import (
	"fmt"
	"net/http"
	"time"
)

// Reply is one answer, which the server puts in the terms of the client that asked.
type Reply struct {
	text       string
	structured bool
	write      *file
	shell      string
	call       *call

	status     int
	retryAfter time.Duration
	hang       bool
}

type file struct{ path, content string }

type call struct {
	name      string
	arguments any
}

// Text ends the turn with a message.
func Text(text string) Reply { return Reply{text: text} }

// Structured ends the turn with a JSON object, by the client's means for that if it has any.
func Structured(json string) Reply { return Reply{text: json, structured: true} }

// WriteFile creates a new file with the CLI's own tool. A relative path starts
// at the CLI's working directory, and content should end in a newline.
func WriteFile(path, content string) Reply { return Reply{write: &file{path, content}} }

// Shell runs a command with the CLI's own tool.
func Shell(command string) Reply { return Reply{shell: command} }

// Tool calls any tool by name.
func Tool(name string, arguments map[string]string) Reply { return Reply{call: &call{name, arguments}} }

// Error refuses the request with an HTTP status.
func Error(status int, message string) Reply { return Reply{status: status, text: message} }

// RateLimited is a 429 that gives the wait both in its message and as Retry-After.
func RateLimited(wait time.Duration) Reply {
	message := fmt.Sprintf("Rate limit reached. Please retry in %.0fs.", wait.Seconds())
	return Reply{status: http.StatusTooManyRequests, text: message, retryAfter: wait}
}

// Hang accepts the request and never answers.
func Hang() Reply { return Reply{hang: true} }

// id names something in the answer to r.
func id(prefix string, r Request) string { return fmt.Sprintf("%s_%d", prefix, r.Number) }
