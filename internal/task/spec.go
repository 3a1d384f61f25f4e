// Package task holds the data that every part of Dogged shares: a task's fields, and the records
// that it leaves. Their JSON names are public.
package task

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"

	"dogged/internal/policy"
)

// Spec is a task as a user gives it: in a file, as flags, or as the workflow's input.
type Spec struct {
	ID   string `json:"id,omitempty"`
	Goal string `json:"goal"`

	Checks          List             `json:"checks,omitzero"`
	Metric          string           `json:"metric,omitempty"`
	MetricDirection policy.Direction `json:"metric_direction,omitempty"`
	MetricMinDelta  float64          `json:"metric_min_delta,omitempty"`

	Class       policy.Class      `json:"class,omitempty"`
	Persistence policy.Profile    `json:"persistence,omitempty"`
	Review      policy.ReviewMode `json:"review,omitempty"`

	Protect List   `json:"protect,omitzero"`
	Base    string `json:"base,omitempty"`
	Setup   string `json:"setup,omitempty"`
	Copy    List   `json:"copy,omitzero"`
	Allow   List   `json:"allow,omitzero"`

	Priority   policy.Priority `json:"priority,omitempty"`
	Lock       string          `json:"lock,omitempty"`
	After      List            `json:"after,omitzero"`
	Timeout    Duration        `json:"timeout,omitempty"`
	MaxCostUSD float64         `json:"max_cost_usd,omitempty"`

	Routing
}

// Routing is one task's choice of agents, which beats the config's roles.
type Routing struct {
	ExecutorBy          string          `json:"executor_by,omitempty"`
	FallbackExecutorBy  string          `json:"fallback_executor_by,omitempty"`
	CommanderBy         string          `json:"commander_by,omitempty"`
	FallbackCommanderBy string          `json:"fallback_commander_by,omitempty"`
	CriticBy            string          `json:"critic_by,omitempty"`
	FallbackCriticBy    string          `json:"fallback_critic_by,omitempty"`
	ReporterBy          string          `json:"reporter_by,omitempty"`
	FallbackReporterBy  string          `json:"fallback_reporter_by,omitempty"`
	OnRateLimit         policy.Response `json:"on_rate_limit,omitempty"`
}

// Of returns the fields that name a role's agent and its fallback.
func (r *Routing) Of(role policy.Role) (agent, fallback *string) {
	switch role {
	case policy.Commander:
		return &r.CommanderBy, &r.FallbackCommanderBy
	case policy.Critic:
		return &r.CriticBy, &r.FallbackCriticBy
	case policy.Reporter:
		return &r.ReporterBy, &r.FallbackReporterBy
	default:
		return &r.ExecutorBy, &r.FallbackExecutorBy
	}
}

// Or fills what is not set from other.
func (r Routing) Or(other Routing) Routing {
	for _, role := range policy.Executor.Options() {
		agent, fallback := r.Of(role)
		otherAgent, otherFallback := other.Of(role)
		*agent, *fallback = cmp.Or(*agent, *otherAgent), cmp.Or(*fallback, *otherFallback)
	}
	r.OnRateLimit = cmp.Or(r.OnRateLimit, other.OnRateLimit)
	return r
}

// Or fills each field that is not set from other. An empty list, unlike a missing one, is set.
func (s Spec) Or(other Spec) Spec {
	s.Routing = s.Routing.Or(other.Routing)
	fields, others := reflect.ValueOf(&s).Elem(), reflect.ValueOf(other)
	for i := range fields.NumField() {
		if fields.Field(i).IsZero() {
			fields.Field(i).Set(others.Field(i))
		}
	}
	return s
}

// ContentHash tells whether two tasks, as given, are the same but for their ids.
func (s Spec) ContentHash() string {
	s.ID = ""
	data, _ := json.Marshal(s) // Validate has ruled out NaN, the one value that can fail
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Title returns the start of the goal, for lists and commit subjects.
func (s Spec) Title() string { return FirstLine(s.Goal, 72) }

// DecodeSpec reads a workflow's input. An unknown field is an error that names it.
func DecodeSpec(data []byte) (Spec, error) {
	var spec Spec
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&spec); err != nil {
		return Spec{}, fmt.Errorf(`the input must be a task such as {"goal": "..."}: %w`, err)
	}
	return spec, nil
}
