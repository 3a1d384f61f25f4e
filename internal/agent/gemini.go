package agent

import (
	"fmt"
	"strconv"
	"strings"

	"dogged/internal/policy"
)

// gemini is Google's Gemini CLI.
type gemini struct{}

// Headless, leaving plan mode approves every tool, so no role may enter or
// leave it. Nor may any fetch a URL, which could be a private address.
const (
	geminiEveryRole = `[[rule]]
toolName = ["enter_plan_mode", "exit_plan_mode", "web_fetch"]
decision = "deny"
priority = 999
`
	geminiReadOnly = `[[rule]]
toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 998
[[rule]]
toolName = "*"
decision = "deny"
priority = 997
`
	geminiWebSearch = `[[rule]]
toolName = "google_web_search"
decision = %q
priority = 999
`
	geminiPrefix = `[[rule]]
toolName = "run_shell_command"
commandPrefix = %s
allowRedirection = true
decision = "allow"
priority = 100
`
)

func (gemini) invoke(req Request, files *inputFiles) invocation {
	// With --skip-trust alone the project's own settings, hooks and MCP servers stay unloaded.
	args := withModel([]string{"--output-format=stream-json", "--skip-trust"}, req)
	search := "deny"
	if req.WebSearch {
		search = "allow"
	}
	policy := fmt.Appendf([]byte(geminiEveryRole), geminiWebSearch, search)
	var env []string
	if req.ReadOnly {
		args = append(args, "--approval-mode=default", "--allowed-mcp-server-names=none", "--extensions=none")
		env = append(env, "GEMINI_CLI_TRUST_WORKSPACE=")
		policy = append(policy, geminiReadOnly...)
	} else {
		args = append(args, "--approval-mode=auto_edit")
		for _, prefix := range req.prefixes() {
			policy = fmt.Appendf(policy, geminiPrefix, tomlString(prefix))
		}
	}
	path := files.write("policy.toml", policy)
	if strings.Contains(path, ",") { // The flag splits at commas, and ignores files that it cannot find.
		path = files.alias(path)
	}
	return invocation{args: append(args, "--policy="+path), env: env}
}

type geminiLine struct {
	Type, Model, Role, Content, Status string
	ToolName                           string `json:"tool_name"`
	ToolID                             string `json:"tool_id"`
	Parameters                         toolInput
	Error                              struct{ Type, Message string }
	Stats                              struct {
		InputTokens  int64 `json:"input_tokens"`
		OutputTokens int64 `json:"output_tokens"`
	}
}

func (gemini) decode(line []byte) []event {
	switch l := parse[geminiLine](line); {
	case l.Type == "init":
		return []event{{what: modelSet, text: l.Model}}
	case l.Type == "message" && l.Role == "assistant":
		return []event{{what: saidMore, text: l.Content}}
	case l.Type == "tool_use":
		return []event{{what: toolBegan, id: l.ToolID, text: l.Parameters.describe(l.ToolName)}}
	case l.Type == "tool_result" && (l.Error.Type == "policy_violation" || l.Error.Type == "tool_not_registered"):
		return []event{{what: toolDenied, id: l.ToolID}}
	case l.Type == "tool_result":
		return []event{{what: toolEnded, id: l.ToolID, text: l.Error.Message}}
	case l.Type == "result":
		end := event{what: finished}
		if l.Status != "success" {
			end = event{what: failed, complaint: complaint{text: l.Error.Message}}
		}
		return []event{{what: usedInAll, usage: Usage{InputTokens: l.Stats.InputTokens, OutputTokens: l.Stats.OutputTokens}}, end}
	}
	return nil
}

var geminiAttempt = anyOf(`^Attempt \d+ failed(?: with (?:status )?(\d{3}))?[.:]? (?:Retrying with backoff\.\.\. )?(.*)`)

func (gemini) decodeLog(line []byte) []event {
	m := geminiAttempt().FindSubmatch(line)
	if m == nil {
		return nil
	}
	status, _ := strconv.Atoi(string(m[1]))
	return []event{{what: retrying, complaint: complaint{text: string(m[2]), status: status}}}
}

const geminiSignInExit = 41

// explain undoes the CLI's habit of exiting with the HTTP status modulo 256.
func (gemini) explain(c complaint, exitCode int) complaint {
	if exitCode == geminiSignInExit {
		c.trigger = policy.AuthError
	}
	for _, status := range []int{400, 401, 403, 404, 429, 500, 502, 503, 504} {
		if status%256 == exitCode {
			c.status = status
		}
	}
	return c
}
