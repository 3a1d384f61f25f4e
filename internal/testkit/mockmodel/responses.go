package mockmodel

import (
	"encoding/json"
	"net/http"
	"strings"
)

// responses is the Responses API, as codex uses it: always streamed.
type responses struct{ chat }

func (responses) read(_ string, body []byte) (Request, error) {
	var in struct {
		Model string
		Text  struct{ Format struct{ Type string } }
		Tools []struct{ Name string }
		Input []struct {
			Type, Role      string
			Content, Output content
		}
	}
	err := json.Unmarshal(body, &in)
	r := Request{Model: in.Model, WantsSchema: in.Text.Format.Type == "json_schema"}
	for _, tool := range in.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	for _, item := range in.Input {
		if item.Role == "user" {
			r.Prompt += item.Content.text()
		} else if strings.HasSuffix(item.Type, "call_output") {
			r.ToolResults = append(r.ToolResults, item.Output.text())
		}
	}
	return r, err
}

func (responses) item(r Request, reply Reply) object {
	function := func(c call) object {
		return object{"type": "function_call", "call_id": id("call", r), "name": c.name, "arguments": encode(c.arguments)}
	}
	switch {
	case reply.write != nil:
		added := "+" + strings.ReplaceAll(strings.TrimSuffix(reply.write.content, "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + reply.write.path + "\n" + added + "\n*** End Patch\n"
		return object{"type": "custom_tool_call", "call_id": id("call", r), "name": "apply_patch", "input": patch}
	case reply.shell != "":
		return function(call{"exec_command", object{"cmd": reply.shell}})
	case reply.call != nil:
		return function(*reply.call)
	}
	return object{"type": "message", "id": id("msg", r), "role": "assistant", "content": []object{{"type": "output_text", "text": reply.text}}}
}

func (f responses) answer(w http.ResponseWriter, r Request, reply Reply) {
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	sendEvents(w,
		object{"type": "response.created", "response": object{"id": id("resp", r)}},
		object{"type": "response.output_item.done", "output_index": 0, "item": f.item(r, reply)},
		object{"type": "response.completed", "response": object{"id": id("resp", r), "usage": usage}},
	)
}
