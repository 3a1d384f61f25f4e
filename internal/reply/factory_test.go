package reply

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func requiredFields[T any](t *testing.T) []string {
	data, err := Schema[T]()
	require.NoError(t, err)
	var schema struct{ Required []string }
	require.NoError(t, json.Unmarshal(data, &schema))
	return schema.Required
}

func TestLaneSchemasAreTheirStepsWithMoreFields(t *testing.T) {
	assert.ElementsMatch(t, []string{"plan", "approach", "checks", "page", "expect"}, requiredFields[Design](t))
	assert.ElementsMatch(t, []string{"summary", "learning", "theme", "challenger"}, requiredFields[Seeds](t))
}

func TestUnusableLaneRepliesNameTheFault(t *testing.T) {
	assert.ErrorContains(t, problemWith[Discovery](`{"ideas": []}`), `"candidates" is missing`)
	assert.ErrorContains(t, problemWith[Discovery](`{"candidates": [{"title": " "}]}`), `no "title"`)
	assert.ErrorContains(t, problemWith[PortfolioReview](`{"scores": [{"id": "a", "score": 101}]}`), "0 to 100")
	assert.ErrorContains(t, problemWith[PortfolioReview](`{"scores": [{"id": "a"}]}`), "0 to 100")
	assert.ErrorContains(t, problemWith[Design](`{"plan": "p", "checks": [""]}`), "empty")
	assert.ErrorContains(t, problemWith[PromptChange](`{"summary": "s", "role": "../owner"}`), "role")
}
