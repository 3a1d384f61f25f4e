package agent

import (
	"cmp"
	"os"
	"strings"

	"dogged/internal/policy"
)

// copilot is GitHub's Copilot CLI.
type copilot struct{}

const copilotUsageFile = "usage.json"

func (copilot) invoke(req Request, files *inputFiles) invocation {
	args := withModel([]string{
		"--output-format=json", "--no-ask-user", "--no-auto-update", "--usage-output-file=" + files.writable(copilotUsageFile),
	}, req)
	if req.WebSearch {
		args = append(args, "--allow-tool=web_search") // One of the built-in MCP server's tools.
	} else if req.ReadOnly {
		args = append(args, "--disable-builtin-mcps")
	}
	if req.ReadOnly {
		args = append(args, "--deny-tool=write", "--deny-tool=shell")
	} else {
		args = append(args, "--allow-tool=write")
		for _, prefix := range req.prefixes() {
			args = append(args, "--allow-tool=shell("+prefix+":*)")
		}
	}
	// Inherited, this would approve every tool and run the project's hooks.
	return invocation{args: args, env: []string{"COPILOT_ALLOW_ALL=false"}}
}

type copilotLine struct {
	Type     string
	ExitCode int
	Data     struct {
		Model, Content, ToolCallID, ToolName          string
		Message, ErrorMessage, ErrorType, FailureKind string
		StatusCode                                    int
		Arguments                                     toolInput
		Error                                         struct{ Message, Code string }
	}
}

// copilotTriggers maps Copilot's own error types and failure kinds.
var copilotTriggers = map[string]policy.Trigger{
	"rate_limit": policy.RateLimit, "quota": policy.RateLimit, "authentication": policy.AuthError, "transport": policy.ConnectionError,
}

func (copilot) decode(line []byte) []event {
	l := parse[copilotLine](line)
	switch data := l.Data; l.Type {
	case "assistant.message":
		if data.Content == "" {
			return []event{{what: modelSet, text: data.Model}}
		}
		return []event{{what: modelSet, text: data.Model}, {what: said, text: data.Content}}
	case "assistant.message_delta", "assistant.reasoning_delta", "assistant.tool_call_delta":
		return []event{{what: answered}}
	case "tool.execution_start":
		return []event{{what: toolBegan, id: data.ToolCallID, text: data.Arguments.describe(data.ToolName)}}
	case "tool.execution_complete":
		if data.Error.Code == "denied" {
			return []event{{what: toolDenied, id: data.ToolCallID}}
		}
		return []event{{what: toolEnded, id: data.ToolCallID, text: data.Error.Message}}
	case "model.call_failure":
		// The message is JSON in a string: the server's error object, or a quoted sentence.
		text := cmp.Or(parse[struct{ Message string }]([]byte(data.ErrorMessage)).Message, strings.Trim(data.ErrorMessage, `"`))
		return []event{{what: retrying, complaint: complaint{text: text, status: data.StatusCode, trigger: copilotTriggers[data.FailureKind]}}}
	case "session.error":
		return []event{{what: failed, complaint: complaint{text: data.Message, status: data.StatusCode, trigger: copilotTriggers[data.ErrorType]}}}
	case "abort": // On SIGTERM. The result that follows claims success.
		return []event{{what: failed, complaint: complaint{text: "aborted"}}}
	case "result":
		if l.ExitCode != 0 {
			return []event{{what: failed}}
		}
		return []event{{what: finished}}
	}
	return nil
}

func (copilot) usage(files *inputFiles) (total Usage) {
	report, _ := os.ReadFile(files.writable(copilotUsageFile)) // A run that was stopped leaves none.
	for _, model := range parse[struct {
		ModelMetrics map[string]struct {
			Usage struct{ InputTokens, OutputTokens int64 }
		}
	}](report).ModelMetrics {
		total.InputTokens += model.Usage.InputTokens
		total.OutputTokens += model.Usage.OutputTokens
	}
	return total
}
