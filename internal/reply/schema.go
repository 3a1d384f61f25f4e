package reply

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"dogged/internal/policy"
)

// Schema returns the JSON Schema of a reply in the strict form that agents' schema flags ask for:
// every field required, none null, and no others allowed.
func Schema[T any]() (json.RawMessage, error) {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[ReviewVerdict]():   enum(Pass.Options()),
		reflect.TypeFor[Ruling]():          enum(GiveUp.Options()),
		reflect.TypeFor[policy.Severity](): enum(policy.Info.Options()),
	}})
	if err != nil {
		return nil, err
	}
	dropNull(schema)
	return json.Marshal(schema)
}

func enum[T ~string](options []T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, option := range options {
		schema.Enum = append(schema.Enum, string(option))
	}
	return schema
}

// dropNull undoes the library's reading of pointers and slices as ["null", type].
func dropNull(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if n := len(schema.Types); n > 0 {
		schema.Type, schema.Types = schema.Types[n-1], nil
	}
	dropNull(schema.Items)
	for _, property := range schema.Properties {
		dropNull(property)
	}
}
