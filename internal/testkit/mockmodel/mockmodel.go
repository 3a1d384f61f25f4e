// Package mockmodel is a scripted model server for tests. It speaks enough of
// Anthropic Messages, OpenAI Responses, OpenAI Chat Completions and Gemini for
// the real agent CLIs to hold a conversation with it.
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// Every answer reports this usage.
const (
	InputTokens  = 100
	OutputTokens = 20
)

// RefusedURL is a loopback address where nothing listens: port 1 is never handed out as a free port.
const RefusedURL = "http://127.0.0.1:1"

// Request is what a script sees of one call to the model.
type Request struct {
	// Number counts the server's requests from 1.
	Number int
	Model  string
	// Prompt is the text of the user's messages, including what the CLI adds to them.
	Prompt string
	// ToolResults has the output of each tool call so far in this conversation.
	ToolResults []string
	// WantsSchema says that the client asked for a structured reply.
	WantsSchema bool
	// Tools names the tools on offer.
	Tools []string
	// Header is the HTTP request's.
	Header http.Header

	system string
	stream bool
}

// AfterTool reports whether a tool's result has come back.
func (r Request) AfterTool() bool { return len(r.ToolResults) > 0 }

// Script decides each answer. It may be called concurrently.
type Script func(Request) Reply

// Always gives the same reply to every request.
func Always(reply Reply) Script { return func(Request) Reply { return reply } }

// Steps gives the first reply, then the next after each tool result, and stays at the last.
func Steps(replies ...Reply) Script {
	return func(r Request) Reply { return replies[min(len(r.ToolResults), len(replies)-1)] }
}

// Server is a running mock.
type Server struct {
	// URL is the root, with no /v1.
	URL      string
	script   Script
	requests atomic.Int64
	closing  chan struct{}
}

// Start serves script on loopback until the test ends.
func Start(tb testing.TB, script Script) *Server {
	s := &Server{script: script, closing: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = server.URL
	tb.Cleanup(func() {
		close(s.closing)
		server.Close()
	})
	return s
}

// Requests is the number of calls to the model so far.
func (s *Server) Requests() int { return int(s.requests.Load()) }

// format is one API's wire format.
type format interface {
	read(path string, body []byte) (Request, error)
	answer(w http.ResponseWriter, r Request, reply Reply)
	errorBody(status int, message string) object
}

func formatOf(path string) format {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return anthropic{}
	case strings.HasSuffix(path, "/responses"):
		return responses{}
	case strings.HasSuffix(path, "/chat/completions"):
		return chat{}
	case strings.HasSuffix(strings.ToLower(path), "generatecontent"):
		return gemini{}
	}
	return nil
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	f := formatOf(r.URL.Path)
	if f == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The client has gone.
	}
	request, err := f.read(r.URL.Path, body)
	if err != nil {
		sendJSON(w, http.StatusBadRequest, f.errorBody(http.StatusBadRequest, err.Error()))
		return
	}
	request.Number, request.Header = int(s.requests.Add(1)), r.Header
	switch reply := s.script(request); {
	case reply.hang:
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
	case reply.status != 0:
		if reply.retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(reply.retryAfter.Seconds())))
		}
		sendJSON(w, reply.status, f.errorBody(reply.status, reply.text))
	default:
		f.answer(w, request, reply)
	}
}

// object is JSON on its way out.
type object = map[string]any

func encode(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only a script's mistake can get here.
	}
	return string(encoded)
}

func sendJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(body))
}

// sendEvents streams server-sent events, named after their "type" if they have one.
func sendEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

// content is a message's body, which the APIs give as a string or as a list of blocks.
type content []block

type block struct {
	Type, Text string
	Content    content
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var text strings.Builder
	for _, b := range c {
		if b.Text != "" {
			text.WriteString(b.Text + "\n")
		}
	}
	return text.String()
}
