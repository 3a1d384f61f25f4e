package mockmodel

import (
	"encoding/json"
	"net/http"
	"slices"
)

// anthropic is the Messages API, as claude uses it.
type anthropic struct{}

const structuredOutputTool = "StructuredOutput"

func (anthropic) read(_ string, body []byte) (Request, error) {
	var in struct {
		Model    string
		Stream   bool
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &in)
	r := Request{Model: in.Model, stream: in.Stream}
	for _, tool := range in.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	r.WantsSchema = slices.Contains(r.Tools, structuredOutputTool)
	for _, message := range in.Messages {
		if message.Role == "user" {
			r.Prompt += message.Content.text()
		}
		for _, b := range message.Content {
			if b.Type == "tool_result" {
				r.ToolResults = append(r.ToolResults, b.Content.text())
			}
		}
	}
	return r, err
}

func (anthropic) toolCall(r Request, reply Reply) *call {
	switch {
	case reply.write != nil:
		return &call{"Write", object{"file_path": reply.write.path, "content": reply.write.content}}
	case reply.shell != "":
		return &call{"Bash", object{"command": reply.shell}}
	case reply.structured && r.WantsSchema:
		return &call{structuredOutputTool, json.RawMessage(reply.text)}
	}
	return reply.call
}

func (a anthropic) answer(w http.ResponseWriter, r Request, reply Reply) {
	whole, opening := object{"type": "text", "text": reply.text}, object{"type": "text", "text": ""}
	delta, stop := object{"type": "text_delta", "text": reply.text}, "end_turn"
	if c := a.toolCall(r, reply); c != nil {
		whole = object{"type": "tool_use", "id": id("toolu", r), "name": c.name, "input": c.arguments}
		opening = object{"type": "tool_use", "id": id("toolu", r), "name": c.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(c.arguments)}, "tool_use"
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	message := object{"id": id("msg", r), "type": "message", "role": "assistant", "model": r.Model, "content": []object{}, "usage": usage}
	if !r.stream {
		message["content"], message["stop_reason"] = []object{whole}, stop
		sendJSON(w, http.StatusOK, message)
		return
	}
	sendEvents(w,
		object{"type": "message_start", "message": message},
		object{"type": "content_block_start", "index": 0, "content_block": opening},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"},
	)
}

func (anthropic) errorBody(status int, message string) object {
	return object{"type": "error", "error": object{"type": errorType(status), "message": message}}
}

// errorType is the name that both Anthropic and OpenAI-compatible servers give to a status.
func errorType(status int) string {
	switch {
	case status == http.StatusUnauthorized:
		return "authentication_error"
	case status == http.StatusTooManyRequests:
		return "rate_limit_error"
	case status >= http.StatusInternalServerError:
		return "api_error"
	}
	return "invalid_request_error"
}
