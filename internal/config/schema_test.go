package config

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"regexp"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	update     = flag.Bool("update", false, "rewrite docs/schema")
	configType = reflect.TypeFor[Config]()
)

func TestSchemas(t *testing.T) {
	for name, tc := range map[string]struct {
		generate func() ([]byte, error)
		good     string
		bad      []string
	}{
		"config.json": {ConfigSchema, FileName, []string{"sandbox: on", "defaults: {goal: a}", "agents: {a: {}}", "classes: {a: standard}"}},
		"task.json":   {TaskSchema, "tasks.yaml", []string{"id: a", "[]", "[{goal: a, check: b}]", "{goal: a, timeout: soon}"}},
	} {
		data, err := tc.generate()
		require.NoError(t, err)
		path := "../../docs/schema/" + name
		if *update {
			require.NoError(t, os.WriteFile(path, data, 0o644))
		}
		committed, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, string(data), string(committed), "run: go test ./internal/config -update")

		assert.NoError(t, validateAgainst(t, data, sample(t, tc.good)))
		for _, text := range tc.bad {
			assert.Error(t, validateAgainst(t, data, text), text)
		}
	}
}

func validateAgainst(t *testing.T, schemaJSON []byte, text string) error {
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(schemaJSON, &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	var value any
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return resolved.Validate(value)
}

func TestManualNamesEverySettingAndItsExamplesLoad(t *testing.T) {
	install(t)
	manual, err := os.ReadFile("../../docs/config.md")
	require.NoError(t, err)
	for _, f := range fieldsOf(configType) {
		assert.Regexp(t, "`"+f.name+"[`.]", string(manual))
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(manual, -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		mustLoad(t, string(example[1]))
	}
}
