package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
)

// chat is the Chat Completions API, as opencode, copilot and kind openai use it.
type chat struct{}

func (chat) read(_ string, body []byte) (Request, error) {
	var in struct {
		Model          string
		Stream         bool
		ResponseFormat struct{ Type string } `json:"response_format"`
		Tools          []struct{ Function struct{ Name string } }
		Messages       []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &in)
	r := Request{Model: in.Model, stream: in.Stream, WantsSchema: in.ResponseFormat.Type == "json_schema"}
	for _, tool := range in.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	for _, message := range in.Messages {
		switch message.Role {
		case "system":
			r.system += message.Content.text()
		case "user":
			r.Prompt += message.Content.text()
		case "tool":
			r.ToolResults = append(r.ToolResults, message.Content.text())
		}
	}
	return r, err
}

var workingDirectory = regexp.MustCompile(`(?i)working directory: (/.*)`)

func (chat) toolCall(r Request, reply Reply) *call {
	isCopilot := slices.Contains(r.Tools, "view")
	switch {
	case reply.write != nil && isCopilot:
		path := reply.write.path // Copilot takes only absolute paths.
		if m := workingDirectory.FindStringSubmatch(r.system); m != nil && !filepath.IsAbs(path) {
			path = filepath.Join(m[1], path)
		}
		return &call{"create", object{"path": path, "file_text": reply.write.content}}
	case reply.write != nil:
		return &call{"write", object{"filePath": reply.write.path, "content": reply.write.content}}
	case reply.shell != "":
		return &call{"bash", object{"command": reply.shell, "description": "scripted"}}
	}
	return reply.call
}

func (c chat) answer(w http.ResponseWriter, r Request, reply Reply) {
	message, finish := object{"role": "assistant", "content": reply.text}, "stop"
	if tool := c.toolCall(r, reply); tool != nil {
		function := object{"name": tool.name, "arguments": encode(tool.arguments)}
		message["tool_calls"] = []object{{"index": 0, "id": id("call", r), "type": "function", "function": function}}
		finish = "tool_calls"
	}
	choice := object{"index": 0, "finish_reason": finish}
	completion := object{
		"id": id("chatcmpl", r), "created": 1, "model": r.Model, "choices": []object{choice},
		"usage": object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens},
	}
	if !r.stream {
		completion["object"], choice["message"] = "chat.completion", message
		sendJSON(w, http.StatusOK, completion)
		return
	}
	completion["object"], choice["delta"] = "chat.completion.chunk", message
	sendEvents(w, completion)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (chat) errorBody(status int, message string) object {
	return object{"error": object{"type": errorType(status), "message": message}}
}
