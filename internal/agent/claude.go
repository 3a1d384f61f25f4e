package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"dogged/internal/policy"
)

// claude is Anthropic's Claude Code.
type claude struct{}

func (claude) invoke(req Request, _ *inputFiles) invocation {
	args := withModel([]string{"-p", "--output-format=stream-json", "--verbose"}, req)
	var allowed []string
	if req.WebSearch {
		allowed = append(allowed, "WebSearch")
	}
	if req.ReadOnly {
		// The project's settings and MCP servers run commands, and the executor may have written them.
		args = append(args, "--permission-mode=dontAsk", "--setting-sources=user", "--strict-mcp-config",
			"--tools="+strings.Join(append([]string{"Read", "Grep", "Glob"}, allowed...), ","))
	} else {
		args = append(args, "--permission-mode=acceptEdits")
		for _, prefix := range req.prefixes() {
			allowed = append(allowed, "Bash("+prefix+")", "Bash("+prefix+" *)")
		}
	}
	if len(allowed) > 0 {
		args = append(args, "--allowedTools="+strings.Join(allowed, ","))
	}
	if len(req.Schema) > 0 {
		args = append(args, "--json-schema="+string(req.Schema))
	}
	return invocation{args: args}
}

type claudeLine struct {
	Type, Subtype string
	Model         string
	Error         string
	Message       struct{ Content []claudeBlock }

	ErrorStatus  int     `json:"error_status"`
	RetryDelayMS float64 `json:"retry_delay_ms"`
	Limit        struct {
		Status, OverageStatus, RateLimitType string
		ResetsAt                             int64
		IsUsingOverage                       bool
	} `json:"rate_limit_info"`

	Result           string
	Errors           []string
	IsError          bool            `json:"is_error"`
	APIError         string          `json:"api_error"`
	APIErrorStatus   int             `json:"api_error_status"`
	StructuredOutput json.RawMessage `json:"structured_output"`
	TotalCostUSD     float64         `json:"total_cost_usd"`
	ModelUsage       map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
	}
	Denials []struct {
		Tool  string    `json:"tool_name"`
		Input toolInput `json:"tool_input"`
	} `json:"permission_denials"`
}

type claudeBlock struct {
	Type, Text, ID, Name string
	Input                toolInput
	ToolUseID            string `json:"tool_use_id"`
	IsError              bool   `json:"is_error"`
	Content              string
}

// claudeTriggers maps Claude Code's own error codes.
var claudeTriggers = map[string]policy.Trigger{
	"rate_limit": policy.RateLimit, "overloaded": policy.RateLimit, "billing_error": policy.RateLimit, "usage_limit_reached": policy.RateLimit,
	"authentication_failed": policy.AuthError, "no_credential": policy.AuthError,
	"connection_failed": policy.ConnectionError,
}

func (claude) decode(line []byte) []event {
	switch l := parse[claudeLine](line); {
	case l.Type == "system" && l.Subtype == "init":
		return []event{{what: modelSet, text: l.Model}}
	case l.Type == "system" && l.Subtype == "api_retry":
		return []event{{what: retrying, complaint: l.retry()}}
	case l.Type == "rate_limit_event" && l.isOverLimit():
		c := complaint{text: strings.TrimSpace(l.Limit.RateLimitType + " usage limit reached"), trigger: policy.RateLimit}
		if l.Limit.ResetsAt > 0 {
			c.resetAt = time.Unix(l.Limit.ResetsAt, 0)
		}
		return []event{{what: retrying, complaint: c}}
	case l.Type == "assistant" && l.Error != "":
		// Not the model's words but the CLI's, which the result repeats without this code.
		return []event{{what: failed, complaint: complaint{trigger: claudeTriggers[l.Error]}}}
	case l.Type == "assistant", l.Type == "user":
		return l.blocks()
	case l.Type == "result":
		return l.result()
	}
	return nil
}

// isOverLimit is false for an account that has passed its limit but pays for more.
func (l claudeLine) isOverLimit() bool {
	return l.Limit.Status == "rejected" && !l.Limit.IsUsingOverage && !strings.HasPrefix(l.Limit.OverageStatus, "allowed")
}

func (l claudeLine) retry() complaint {
	c := complaint{text: fmt.Sprintf("API error %d (%s)", l.ErrorStatus, l.Error), status: l.ErrorStatus, trigger: claudeTriggers[l.Error]}
	if l.ErrorStatus == 0 && c.trigger == "" {
		c.text, c.trigger = "cannot connect to the API", policy.ConnectionError
	}
	// A shorter delay is the CLI's own back-off, and says nothing about the limit.
	if seconds := l.RetryDelayMS / 1000; seconds > limitPatience.Seconds() {
		c.retryAfter = fmt.Sprintf("%.0f", seconds)
	}
	return c
}

func (l claudeLine) blocks() (events []event) {
	for _, block := range l.Message.Content {
		switch {
		case block.Type == "tool_result" && block.IsError:
			events = append(events, event{what: toolEnded, id: block.ToolUseID, text: block.Content})
		case block.Type == "tool_result":
			events = append(events, event{what: toolEnded, id: block.ToolUseID})
		case l.Type == "user":
		case block.Type == "text":
			events = append(events, event{what: said, text: block.Text})
		case block.Type == "tool_use":
			events = append(events, event{what: toolBegan, id: block.ID, text: block.Input.describe(block.Name)})
		default:
			events = append(events, event{what: answered})
		}
	}
	return events
}

func (l claudeLine) result() []event {
	usage := Usage{CostUSD: l.TotalCostUSD}
	for _, model := range l.ModelUsage {
		usage.InputTokens += model.InputTokens + model.CacheReadInputTokens + model.CacheCreationInputTokens
		usage.OutputTokens += model.OutputTokens
	}
	events := []event{{what: usedInAll, usage: usage}}
	for _, denial := range l.Denials {
		events = append(events, event{what: toolDenied, text: denial.Input.describe(denial.Tool)})
	}
	if l.IsError {
		text := cmp.Or(l.Result, strings.Join(l.Errors, "\n"), l.Subtype)
		return append(events, event{what: failed, complaint: complaint{text: text, status: l.APIErrorStatus, trigger: claudeTriggers[l.APIError]}})
	}
	if strings.HasPrefix(string(l.StructuredOutput), "{") {
		return append(events, event{what: finished, text: string(l.StructuredOutput)})
	}
	return append(events, event{what: finished, text: l.Result})
}
