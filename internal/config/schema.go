package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// ConfigSchema returns the JSON Schema of dogged.yaml.
func ConfigSchema() ([]byte, error) {
	schema, err := schemaFor[Config]()
	if err != nil {
		return nil, err
	}
	schema.Properties["agents"].AdditionalProperties.Required = []string{"kind"}
	schema.Properties["classes"].PropertyNames = enum(policy.ClassCandidate.Options())
	defaults := schema.Properties["defaults"]
	for _, name := range []string{"id", "goal", "after"} {
		delete(defaults.Properties, name)
		defaults.PropertyOrder = slices.DeleteFunc(defaults.PropertyOrder, func(other string) bool { return other == name })
	}
	return publish(FileName, schema)
}

// TaskSchema returns the JSON Schema of a task file: one task, or a list.
func TaskSchema() ([]byte, error) {
	schema, err := schemaFor[task.Spec]()
	if err != nil {
		return nil, err
	}
	schema.Required = []string{"goal"}
	const ref = "#/$defs/task"
	return publish("Dogged task file", &jsonschema.Schema{
		Defs: map[string]*jsonschema.Schema{"task": schema},
		OneOf: []*jsonschema.Schema{
			{Ref: ref},
			{Type: "array", Items: &jsonschema.Schema{Ref: ref}, MinItems: new(1), MaxItems: new(MaxTasks)},
		},
	})
}

func publish(title string, schema *jsonschema.Schema) ([]byte, error) {
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", title
	data, err := json.MarshalIndent(schema, "", "  ")
	return append(data, '\n'), err
}

func schemaFor[T any]() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[int]():               {Type: "integer", Minimum: new(0.0), Maximum: new(float64(maxWholeNumber))},
		reflect.TypeFor[float64]():           {Type: "number", Minimum: new(0.0)},
		reflect.TypeFor[task.List]():         {Types: []string{"string", "array"}, Items: &jsonschema.Schema{Type: "string"}},
		reflect.TypeFor[task.Duration]():     {Type: "string", Pattern: `^([0-9.]+ *(ns|us|ms|s|m|h) *)+$`},
		reflect.TypeFor[Sandbox]():           enum(SandboxAuto.Options()),
		reflect.TypeFor[agent.Kind]():        enum(agent.Kinds()),
		reflect.TypeFor[policy.Class]():      enum(policy.ClassCandidate.Options()),
		reflect.TypeFor[policy.Direction]():  enum(policy.Up.Options()),
		reflect.TypeFor[policy.Priority]():   enum(policy.Normal.Options()),
		reflect.TypeFor[policy.Profile]():    enum(policy.Standard.Options()),
		reflect.TypeFor[policy.Response]():   enum(policy.Wait.Options()),
		reflect.TypeFor[policy.ReviewMode](): enum(policy.ReviewAuto.Options()),
	}})
	if err != nil {
		return nil, err
	}
	return schema, describe(schema, reflect.TypeFor[T]())
}

func enum[T ~string](options []T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, option := range options {
		schema.Enum = append(schema.Enum, string(option))
	}
	return schema
}

// describe makes each field optional and gives it its description, which it must have.
func describe(schema *jsonschema.Schema, t reflect.Type) error {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(schema, t.Elem())
	case reflect.Map:
		return describe(schema.AdditionalProperties, t.Elem())
	case reflect.Struct:
		schema.Required = nil
		for _, f := range fieldsOf(t) {
			property := schema.Properties[f.name]
			if property.Description = descriptions[t][f.name]; property.Description == "" {
				return fmt.Errorf("field %s of %s has no description", f.name, t)
			}
			if err := describe(property, t.FieldByIndex(f.index).Type); err != nil {
				return err
			}
		}
	}
	return nil
}
