package mcp

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"dogged/internal/config"
	"dogged/internal/export"
	"dogged/internal/policy"
)

// reader describes a tool that changes nothing, which a client may then call without asking.
func reader(name, title, description string, input *jsonschema.Schema) *mcp.Tool {
	return &mcp.Tool{
		Name: name, Title: title, Description: description, InputSchema: input,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
	}
}

// addSchema is that of one task in a task file, with lists only as lists: several models' APIs
// refuse a field that has two types.
func addSchema() (*jsonschema.Schema, error) {
	var file jsonschema.Schema
	data, err := config.TaskSchema()
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil {
		return nil, err
	}
	schema := file.Defs["task"]
	for _, field := range schema.Properties {
		if slices.Contains(field.Types, "array") {
			field.Type, field.Types = "array", nil
		}
	}
	return schema, nil
}

func listSchema() *jsonschema.Schema {
	schema := schemaOf[listInput]()
	oneOf(schema.Properties["phase"], policy.Working, policy.Parked, policy.Ended)
	oneOf(schema.Properties["state"], policy.Queued.Options()...)
	upTo(schema.Properties["limit"], 20, 100)
	schema.Properties["offset"].Minimum = new(0.0)
	return schema
}

func diffSchema() *jsonschema.Schema {
	schema := schemaOf[diffInput]()
	schema.Properties["offset"].Minimum = new(0.0)
	return schema
}

func waitSchema() *jsonschema.Schema {
	schema := schemaOf[waitInput]()
	upTo(schema.Properties["seconds"], 30, 50) // clients commonly give up on a call after a minute
	return schema
}

func digestSchema() *jsonschema.Schema {
	schema := schemaOf[digestInput]()
	upTo(schema.Properties["hours"], int(export.DigestPeriod.Hours()), 365*24)
	return schema
}

// schemaOf panics, as the SDK does, for a type that JSON cannot hold.
func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err)
	}
	return schema
}

func oneOf[T ~string](field *jsonschema.Schema, options ...T) {
	for _, option := range options {
		field.Enum = append(field.Enum, string(option))
	}
}

// upTo bounds a count. The SDK fills in the default.
func upTo(field *jsonschema.Schema, byDefault int, most float64) {
	field.Default, field.Minimum, field.Maximum = fmt.Append(nil, byDefault), new(1.0), &most
}
