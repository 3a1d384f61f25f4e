package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"dogged/internal/policy"
)

// codex is OpenAI's Codex CLI. It confines commands with a sandbox of its own
// instead of a list, so Request.Allow does not apply.
type codex struct{}

func (codex) invoke(req Request, files *inputFiles) invocation {
	args := withModel([]string{
		"exec", "--json", "--skip-git-repo-check",
		"-c", "approval_policy=never",
		"-c", "features.unbounded_connection_retries=false",
	}, req)
	if req.WebSearch {
		args = append(args, "-c", "web_search=live")
	}
	if req.ReadOnly {
		// A trusted project's config starts MCP servers and hooks, and its rules let commands out of the sandbox.
		args = append(args, "--sandbox=read-only", "--ignore-rules",
			"-c", fmt.Sprintf(`projects={%s={trust_level="untrusted"}}`, tomlString(req.WorkDir)))
	} else {
		// As a setting, so that a --sandbox in Config.Args overrides it instead of clashing.
		args = append(args, "-c", "sandbox_mode=workspace-write", "--add-dir="+cacheDir(req))
	}
	if len(req.Schema) > 0 {
		args = append(args, "--output-schema="+files.write("schema.json", req.Schema))
	}
	// The events report a refused connection only after 3 s, and Retry-After never. This log has both at once.
	return invocation{args: args, env: []string{"RUST_LOG=" + cmp.Or(req.getenv("RUST_LOG"), "error") + ",codex_http_client::client=debug"}}
}

// cacheDir is the agent's os.UserCacheDir. Compilers such as go's fail if they cannot write there.
func cacheDir(req Request) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(req.getenv("HOME"), "Library", "Caches")
	}
	return cmp.Or(req.getenv("XDG_CACHE_HOME"), filepath.Join(req.getenv("HOME"), ".cache"))
}

// tomlString relies on every JSON string being a TOML string too.
func tomlString(text string) string { return `"` + asInJSON(text) + `"` }

type codexLine struct {
	Type, Message string
	Error         struct{ Message string }
	Item          codexItem
	Usage         struct {
		InputTokens  int64 `json:"input_tokens"`
		OutputTokens int64 `json:"output_tokens"`
	}
}

type codexItem struct {
	toolInput
	ID, Type, Text, Status, Tool string
	Changes                      []toolInput
	Output                       string `json:"aggregated_output"`
	ExitCode                     int    `json:"exit_code"`
}

var (
	codexStatus  = anyOf(`\bstatus:? (\d{3})\b`)
	codexBlocked = anyOf(`read-only file system|operation not permitted`)
)

func (codex) decode(line []byte) []event {
	switch l := parse[codexLine](line); l.Type {
	case "item.started", "item.completed":
		return l.Item.events(l.Type == "item.completed")
	case "error":
		return []event{{what: retrying, complaint: codexComplaint(l.Message)}}
	case "turn.failed":
		return []event{{what: failed, complaint: codexComplaint(l.Error.Message)}}
	case "turn.completed":
		return []event{{what: used, usage: Usage{InputTokens: l.Usage.InputTokens, OutputTokens: l.Usage.OutputTokens}}, {what: finished}}
	}
	return nil
}

var codexLog = anyOf(`^\S+ DEBUG codex_http_client::client: Request \w+ method=POST url=\S+/responses ` +
	`(?:.*\bis_connect=true|status=429 .*"retry-after": "([^"]+)")`)

func (codex) decodeLog(line []byte) []event {
	m := codexLog().FindSubmatch(line)
	if m == nil {
		return nil
	}
	c := complaint{text: "cannot connect to the API", trigger: policy.ConnectionError}
	if m[1] != nil {
		c = complaint{text: "429 Too Many Requests", trigger: policy.RateLimit, retryAfter: string(m[1])}
	}
	return []event{{what: retrying, complaint: c}}
}

func codexComplaint(message string) complaint {
	c := complaint{text: message, hidesWait: true}
	if m := codexStatus().FindStringSubmatch(message); m != nil {
		c.status, _ = strconv.Atoi(m[1])
	}
	return c
}

func (item codexItem) events(completed bool) []event {
	switch item.Type {
	case "error": // A warning of the CLI's, not a sign of the model.
		return nil
	case "agent_message":
		return []event{{what: said, text: item.Text}}
	case "file_change":
		var paths []string
		for _, change := range item.Changes {
			paths = append(paths, change.Path)
		}
		if completed {
			return []event{{what: toolBegan, id: item.ID, text: "edit " + strings.Join(paths, " ")}, {what: toolEnded, id: item.ID}}
		}
	case "command_execution", "mcp_tool_call", "web_search", "collab_tool_call":
		call := item.describe(cmp.Or(item.Tool, item.Type))
		if !completed {
			return []event{{what: toolBegan, id: item.ID, text: call}}
		}
		if item.Status == "declined" || item.ExitCode != 0 && codexBlocked().MatchString(item.Output) {
			return []event{{what: toolDenied, id: item.ID, text: call}}
		}
		return []event{{what: toolEnded, id: item.ID}}
	}
	return []event{{what: answered}}
}
