package mockmodel

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
)

// gemini is the Gemini API, as the gemini CLI uses it.
type gemini struct{}

func (gemini) read(urlPath string, body []byte) (Request, error) {
	var in struct {
		GenerationConfig struct{ ResponseMimeType string }
		Tools            []struct{ FunctionDeclarations []struct{ Name string } }
		Contents         []struct {
			Role  string
			Parts []struct {
				Text             string
				FunctionResponse *struct{ Response json.RawMessage }
			}
		}
	}
	err := json.Unmarshal(body, &in)
	model, method, _ := strings.Cut(path.Base(urlPath), ":")
	r := Request{Model: model, stream: strings.HasPrefix(method, "stream"), WantsSchema: in.GenerationConfig.ResponseMimeType == "application/json"}
	for _, tool := range in.Tools {
		for _, function := range tool.FunctionDeclarations {
			r.Tools = append(r.Tools, function.Name)
		}
	}
	for _, turn := range in.Contents {
		for _, part := range turn.Parts {
			if part.FunctionResponse != nil {
				r.ToolResults = append(r.ToolResults, string(part.FunctionResponse.Response))
			} else if turn.Role == "user" {
				r.Prompt += part.Text + "\n"
			}
		}
	}
	return r, err
}

func (gemini) part(reply Reply) object {
	c := reply.call
	switch {
	case reply.write != nil:
		c = &call{"write_file", object{"file_path": reply.write.path, "content": reply.write.content}}
	case reply.shell != "":
		c = &call{"run_shell_command", object{"command": reply.shell}}
	case c == nil:
		return object{"text": reply.text}
	}
	return object{"functionCall": object{"name": c.name, "args": c.arguments}}
}

func (g gemini) answer(w http.ResponseWriter, r Request, reply Reply) {
	response := object{
		"modelVersion": r.Model,
		"candidates":   []object{{"index": 0, "finishReason": "STOP", "content": object{"role": "model", "parts": []object{g.part(reply)}}}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens,
		},
	}
	if r.stream {
		sendEvents(w, response)
	} else {
		sendJSON(w, http.StatusOK, response)
	}
}

func (gemini) errorBody(status int, message string) object {
	return object{"error": object{"code": status, "message": message}}
}
