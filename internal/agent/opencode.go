package agent

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"dogged/internal/policy"
)

// opencode is the OpenCode CLI.
type opencode struct{}

// opencodeRules maps patterns to "allow" or "deny". The last match wins, and
// JSON's sorted keys put "*" first. No rule may be left at "ask", which ends a headless run.
type opencodeRules map[string]string

type opencodePermission struct {
	// MCP tools are named server_tool. The pattern covers external_directory and doom_loop too.
	Compound  string        `json:"*_*,omitempty"`
	Read      opencodeRules `json:"read"`
	Edit      string        `json:"edit"`
	Bash      opencodeRules `json:"bash"`
	Task      string        `json:"task,omitempty"`
	WebFetch  string        `json:"webfetch"`
	WebSearch string        `json:"websearch"`
	Outside   opencodeRules `json:"external_directory"`
	DoomLoop  string        `json:"doom_loop"`
}

func (opencode) invoke(req Request, files *inputFiles) invocation {
	permission := opencodePermission{
		Read: opencodeRules{"*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
		Bash: opencodeRules{"*": "deny"}, Outside: opencodeRules{"*": "deny"},
		Edit: "deny", WebFetch: "deny", WebSearch: "deny", DoomLoop: "deny",
	}
	in := invocation{dir: req.WorkDir}
	if req.WebSearch {
		permission.WebSearch = "allow"
		in.env = append(in.env, "OPENCODE_ENABLE_EXA=1")
	}
	if req.ReadOnly {
		permission.Compound, permission.Task = "deny", "deny"
		// The project's config starts MCP servers, and can override these rules.
		in.env = append(in.env, "OPENCODE_DISABLE_PROJECT_CONFIG=1")
		// No switch keeps its plugins from loading, so such a project is read from outside.
		if hasOpencodeConfig(req.WorkDir) {
			in.dir, permission.Outside[req.WorkDir+"/*"] = files.folder(), "allow"
			in.preface = fmt.Sprintf("The project is in %s, not in the current directory. Give your tools absolute paths.\n\n", req.WorkDir)
		}
	} else {
		permission.Edit = "allow"
		for _, prefix := range req.prefixes() {
			permission.Bash[prefix], permission.Bash[prefix+" *"] = "allow", "allow"
		}
	}
	rules, _ := json.Marshal(permission) // Strings always encode.
	in.env = append(in.env, "OPENCODE_PERMISSION="+string(rules), "PWD="+in.dir)
	// The log is the only early sign of an outage, and a title saves a call to the model.
	in.args = withModel([]string{"run", "--format=json", "--print-logs", "--log-level=ERROR", "--title=dogged", "--dir=" + in.dir}, req)
	return in
}

func hasOpencodeConfig(dir string) bool {
	return slices.ContainsFunc([]string{".opencode", "opencode.json", "opencode.jsonc"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

type opencodeLine struct {
	Type      string
	Timestamp int64
	Part      struct {
		Text, Tool, CallID, Reason string
		State                      struct {
			Error string
			Input toolInput
		}
		Cost   float64
		Tokens struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message         string
			StatusCode      int
			ResponseHeaders struct {
				RetryAfter string `json:"retry-after"`
			}
		}
	}
}

// opencodeStep stands for a step's tools, which opencode reports only once they have ended.
const opencodeStep = "step"

var opencodeDenial = anyOf(`rule which prevents you|rejected permission`)

func (opencode) decode(line []byte) []event {
	l := parse[opencodeLine](line)
	events := l.events()
	for i := range events {
		if l.Timestamp > 0 {
			events[i].at = time.UnixMilli(l.Timestamp)
		}
	}
	return events
}

func (l opencodeLine) events() []event {
	switch part := l.Part; l.Type {
	case "step_start":
		return []event{{what: toolBegan, id: opencodeStep}}
	case "text":
		return []event{{what: said, text: part.Text}, {what: toolBegan, id: opencodeStep}}
	case "tool_use":
		end := event{what: toolEnded, id: part.CallID, text: part.State.Error}
		if opencodeDenial().MatchString(part.State.Error) {
			end = event{what: toolDenied, id: part.CallID}
		}
		return []event{{what: toolBegan, id: part.CallID, text: part.State.Input.describe(part.Tool)}, end}
	case "step_finish":
		t := part.Tokens
		usage := Usage{InputTokens: t.Input + t.Cache.Read + t.Cache.Write, OutputTokens: t.Output + t.Reasoning, CostUSD: part.Cost}
		events := []event{{what: toolEnded, id: opencodeStep}, {what: used, usage: usage}}
		if part.Reason != "tool-calls" && part.Reason != "unknown" {
			events = append(events, event{what: finished})
		}
		return events
	case "error":
		data := l.Error.Data
		c := complaint{text: data.Message, status: data.StatusCode, retryAfter: data.ResponseHeaders.RetryAfter}
		if l.Error.Name == "ProviderAuthError" {
			c.trigger = policy.AuthError
		}
		if strings.Contains(c.text, "Check server logs") {
			c.text = "" // Keep the reason that the log gave.
		}
		return []event{{what: failed, complaint: c}}
	}
	return nil
}

var opencodeLog = anyOf(`^timestamp=(\S+) level=ERROR \S+ message=("stream error"|failed) .*?\berror(?:\.error)?=("(?:[^"\\]|\\.)*")`)

func (opencode) decodeLog(line []byte) []event {
	m := opencodeLog().FindSubmatch(line)
	// The small model only writes titles and summaries; the run goes on without it.
	if m == nil || strings.Contains(string(line), " small=true ") {
		return nil
	}
	e := event{what: retrying, complaint: complaint{text: string(m[3]), hidesWait: true}}
	if text, err := strconv.Unquote(e.complaint.text); err == nil {
		e.complaint.text = strings.TrimPrefix(text, "AI_APICallError: ")
	}
	e.at, _ = time.Parse(time.RFC3339, string(m[1])) // Without it, events count in the order they are read.
	return []event{e}
}
