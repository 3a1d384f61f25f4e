package agent_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/testkit/mockmodel"
)

func endpoint(t *testing.T, url string) agent.Request {
	return request(t, agent.Config{Kind: agent.OpenAI, Model: "gemma3", BaseURL: url + "/v1"})
}

func TestOpenAIAnswersOnce(t *testing.T) {
	model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
		assert.True(t, r.WantsSchema)
		assert.Equal(t, "Do the work.\n", r.Prompt)
		assert.Equal(t, "Bearer dummy", r.Header.Get("Authorization"))
		return mockmodel.Structured(`{"summary":"429"}`)
	})
	req := endpoint(t, model.URL)
	req.Schema, req.Config.APIKeyEnv, req.Config.Env = []byte(`{"type":"object"}`), "MY_KEY", map[string]string{"MY_KEY": "dummy"}

	result := run(t, req)

	requireSuccess(t, result)
	assert.JSONEq(t, `{"summary":"429"}`, result.Message)
	assert.Equal(t, agent.Usage{InputTokens: mockmodel.InputTokens, OutputTokens: mockmodel.OutputTokens}, result.Usage)
	assert.Equal(t, "google", result.Family)
	assert.Equal(t, result, run(t, req))
	assert.Equal(t, 1, model.Requests())
}

func TestOpenAIKeyStaysAwayFromOtherEndpoints(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "dummy")
	model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
		return mockmodel.Text("[" + r.Header.Get("Authorization") + "]")
	})
	assert.Equal(t, "[]", run(t, endpoint(t, model.URL)).Message)
}

func TestOpenAIGetsPastALimitAndARefusedSchema(t *testing.T) {
	model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
		switch {
		case r.Number == 1:
			return mockmodel.Error(http.StatusTooManyRequests, "slow down")
		case r.WantsSchema:
			return mockmodel.Error(http.StatusBadRequest, "unknown field response_format")
		}
		return mockmodel.Text("hello")
	})
	req := endpoint(t, model.URL)
	req.Schema = []byte(`{}`)
	assert.Equal(t, "hello", run(t, req).Message)
}

func TestOpenAIOutages(t *testing.T) {
	answering := func(reply mockmodel.Reply) agent.Request {
		return endpoint(t, mockmodel.Start(t, mockmodel.Always(reply)).URL)
	}

	refused := endpoint(t, mockmodel.RefusedURL)
	refused.FallbackReady = everyTrigger
	requireOutage(t, policy.ConnectionError, run(t, refused))

	hung := answering(mockmodel.Hang())
	hung.SilenceLimit = 50 * time.Millisecond
	requireOutage(t, policy.ConnectionError, run(t, hung))

	requireOutage(t, policy.AuthError, run(t, answering(mockmodel.Error(http.StatusUnauthorized, "who?"))))

	limited := run(t, answering(mockmodel.RateLimited(time.Hour)))
	requireOutage(t, policy.RateLimit, limited)
	assert.WithinRange(t, limited.Outage.ResetAt, limited.Started.Add(time.Hour), limited.Ended.Add(time.Hour))

	missing := run(t, answering(mockmodel.Error(http.StatusNotFound, "model 'gemma3' not found")))
	require.Nil(t, missing.Outage)
	assert.Equal(t, "HTTP 404: model 'gemma3' not found", missing.Failure)
}
