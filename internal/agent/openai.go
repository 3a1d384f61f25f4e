package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"dogged/internal/policy"
	"dogged/internal/proc"
)

const (
	openAIBaseURL = "https://api.openai.com/v1"
	openAIKeyEnv  = "OPENAI_API_KEY"
	// maxResponse bounds what is read from an endpoint.
	maxResponse = 16 << 20
)

var errTimeout = errors.New("timed out")

// callOpenAI asks an OpenAI-compatible endpoint. It leaves the same files as a process would.
func callOpenAI(ctx context.Context, req Request) (Result, error) {
	if err := errors.Join(os.MkdirAll(req.RunDir, 0o755), req.keep(proc.StdinFile, req.Prompt)); err != nil {
		return Result{}, err
	}
	started := time.Now()
	callCtx, cancel := ctx, func() {}
	if req.Timeout > 0 {
		callCtx, cancel = context.WithTimeoutCause(ctx, req.Timeout, errTimeout)
	}
	defer cancel()
	result := newChat(req).converse(callCtx)
	if ctx.Err() != nil && result.Message == "" {
		return Result{}, context.Cause(ctx)
	}
	result.Started, result.Ended = started.UTC(), time.Now().UTC()
	result.Model = cmp.Or(result.Model, req.Config.Model)
	result.Family = req.Config.familyOf(result.Model)
	trouble := result.Failure
	if result.Outage != nil {
		trouble = result.Outage.Cause
	}
	return result, errors.Join(req.keep(proc.StdoutFile, result.Message), req.keep(proc.StderrFile, trouble))
}

func (r Request) keep(name, content string) error {
	return os.WriteFile(filepath.Join(r.RunDir, name), []byte(content), 0o644)
}

// chat is one question to an endpoint, with its retries.
type chat struct {
	req     Request
	service openai.ChatCompletionService
	params  openai.ChatCompletionNewParams
}

func newChat(req Request) *chat {
	// The service is built bare, because the SDK's client would send OPENAI_API_KEY to any endpoint.
	keyEnv := req.Config.APIKeyEnv
	if req.Config.BaseURL == "" {
		keyEnv = cmp.Or(keyEnv, openAIKeyEnv)
	}
	options := []option.RequestOption{
		option.WithBaseURL(cmp.Or(req.Config.BaseURL, openAIBaseURL)),
		option.WithMaxRetries(0), option.WithMiddleware(limitResponse),
	}
	if keyEnv != "" {
		options = append(options, option.WithAPIKey(req.getenv(keyEnv)))
	}
	c := &chat{req: req, service: openai.NewChatCompletionService(options...), params: openai.ChatCompletionNewParams{
		Model: req.Config.Model, Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(req.Prompt)},
	}}
	if len(req.Schema) > 0 {
		c.params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: openai.Bool(true), Schema: req.Schema},
		}
	}
	return c
}

func limitResponse(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponse)
	}
	return response, err
}

// converse retries with the patience that a CLI gets.
func (c *chat) converse(ctx context.Context) Result {
	t := newTranscript(newDetector(c.req))
	for pause := 500 * time.Millisecond; ; pause *= 2 {
		result, trouble := c.ask(ctx)
		if trouble == nil {
			return result
		}
		t.retry(event{complaint: *trouble}, time.Now())
		switch {
		case t.streak == nil && c.dropSchema(*trouble):
			continue
		case t.streak == nil:
			return Result{Failure: oneLine(trouble.text)}
		}
		outage := &t.streak.outage
		if outage.Trigger == policy.AuthError || slices.Contains(c.req.FallbackReady, outage.Trigger) || t.streak.isHopeless(time.Now()) {
			return Result{Outage: outage}
		}
		select {
		case <-ctx.Done():
			return Result{Outage: outage}
		case <-time.After(max(min(pause, 8*time.Second), time.Until(outage.ResetAt))):
		}
	}
}

// dropSchema gives up on a reply schema that the endpoint may have refused. Not all
// support one, and the prompt describes the reply too.
func (c *chat) dropSchema(trouble complaint) bool {
	refused := trouble.status == http.StatusBadRequest || trouble.status == http.StatusUnprocessableEntity
	if !refused || c.params.ResponseFormat.OfJSONSchema == nil {
		return false
	}
	c.params.ResponseFormat.OfJSONSchema = nil
	return true
}

// ask makes one request. It returns a complaint if another might be made.
func (c *chat) ask(ctx context.Context) (Result, *complaint) {
	waited, cancel := c.req.Timeout, func() {}
	if limit := c.req.SilenceLimit; limit > 0 && (waited == 0 || limit < waited) {
		waited = limit
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errTimeout)
	}
	defer cancel()
	completion, err := c.service.New(ctx, c.params)
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errTimeout):
		return Result{Outage: unanswered(waited)}, nil
	case err != nil:
		return Result{}, openAIComplaint(err)
	case len(completion.Choices) == 0:
		// Some gateways put an error in a 200.
		return Result{}, &complaint{text: "the endpoint gave no answer: " + completion.JSON.ExtraFields["error"].Raw()}
	}
	return Result{
		Message: lastOf(completion.Choices[0].Message.Content), Model: oneLine(completion.Model),
		Usage: Usage{InputTokens: completion.Usage.PromptTokens, OutputTokens: completion.Usage.CompletionTokens},
	}, nil
}

func openAIComplaint(err error) *complaint {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return &complaint{
			text:   fmt.Sprintf("HTTP %d: %s", refusal.StatusCode, cmp.Or(refusal.Message, refusal.RawJSON(), http.StatusText(refusal.StatusCode))),
			status: refusal.StatusCode, retryAfter: refusal.Response.Header.Get("Retry-After"),
		}
	}
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return &complaint{text: err.Error(), trigger: policy.ConnectionError}
	}
	return &complaint{text: err.Error()}
}
