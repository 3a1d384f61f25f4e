package agent

import (
	"encoding/json"
	"time"
)

// program is a kind of agent that runs as a process.
type program interface {
	// invoke gives the arguments and environment that hold a run to what req permits.
	invoke(req Request, files *inputFiles) invocation
	// decode translates a line of stdout. It keeps no state, so a log can be read from any line on.
	decode(line []byte) []event
}

// logWatcher is a program whose early signals are on stderr.
type logWatcher interface {
	decodeLog(line []byte) []event
}

// exitReader is a program whose exit code says more about its error.
type exitReader interface {
	explain(c complaint, exitCode int) complaint
}

// usageReader is a program that reports its usage in a file.
type usageReader interface {
	usage(files *inputFiles) Usage
}

var programs = map[Kind]program{
	Claude: claude{}, Codex: codex{}, OpenCode: opencode{}, Gemini: gemini{}, Copilot: copilot{}, Command: command{},
}

type invocation struct {
	args []string
	env  []string
	// dir, if set, is where to run instead of the worktree, and preface goes before the prompt.
	dir, preface string
}

// withModel adds the model flag, in the form that keeps a name from being read as another flag.
func withModel(args []string, req Request) []string {
	if req.Config.Model == "" {
		return args
	}
	return append(args, "--model="+req.Config.Model)
}

// event is something that a CLI reported, in terms common to all of them.
type event struct {
	what happening
	text string
	// id pairs a tool's start with its end.
	id        string
	complaint complaint
	usage     Usage
	// at is the CLI's own timestamp, where it is needed to order stdout against stderr.
	at time.Time
}

type happening int

const (
	modelSet   happening = iota // text is the model's name
	answered                    // the model sent something other than a message or a tool call
	said                        // text is a whole message
	saidMore                    // text continues the message
	toolBegan                   // text describes the call
	toolEnded                   // text is the error, if there was one
	toolDenied                  // the call was not permitted; text describes it, unless id does
	used                        // usage is to be added
	usedInAll                   // usage is the total so far
	retrying                    // a request failed with complaint, and the CLI may try again
	failed                      // the run failed with complaint
	finished                    // the run succeeded; text, if any, is the final message
)

// parse reads an event line. A field of another type than expected is left
// empty rather than losing the event: the CLIs reuse names between events.
func parse[T any](line []byte) (decoded T) {
	_ = json.Unmarshal(line, &decoded)
	return decoded
}

// toolInput has the fields by which the CLIs' tools name their object.
type toolInput struct {
	Command   string `json:"command"`
	FilePath  string `json:"file_path"`
	FilePath2 string `json:"filePath"`
	Path      string `json:"path"`
	Pattern   string `json:"pattern"`
	Query     string `json:"query"`
	URL       string `json:"url"`
}

// describe gives a shell call as its command, and any other as the tool and its object.
func (in toolInput) describe(tool string) string {
	if in.Command != "" {
		return in.Command
	}
	for _, object := range []string{in.FilePath, in.FilePath2, in.Pattern, in.Path, in.Query, in.URL} {
		if object != "" {
			return tool + " " + object
		}
	}
	return tool
}
