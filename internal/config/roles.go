package config

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// ErrNoExecutor is Resolve's error when no agent could do a task's work.
var ErrNoExecutor = errors.New("there is no agent to do the work: install claude, codex, opencode, gemini or copilot, " +
	"or declare an agent with tools under \"agents\" in " + FileName)

func (r *Roles) of(role policy.Role) *Role {
	switch role {
	case policy.Commander:
		return &r.Commander
	case policy.Critic:
		return &r.Critic
	case policy.Reporter:
		return &r.Reporter
	default:
		return &r.Executor
	}
}

// Agent returns a declared agent, or the CLI that a bare kind names. Letter case does not matter.
func (c *Config) Agent(name string) (agent.Config, bool) {
	name = c.spelling(name)
	if declared, ok := c.Agents[name]; ok {
		return declared, true
	}
	if kind := agent.Kind(name); slices.Contains(agent.CLIKinds(), kind) {
		return agent.Config{Kind: kind}, true
	}
	return agent.Config{}, false
}

// spelling returns the one way of writing an agent's name by which its health and spend are kept.
func (c *Config) spelling(name string) string {
	name = strings.TrimSpace(name)
	if _, ok := c.Agents[name]; ok {
		return name
	}
	for declared := range c.Agents {
		if strings.EqualFold(declared, name) {
			return declared
		}
	}
	return strings.ToLower(name)
}

// Candidates returns the role's agent and then its fallback. The task's routing beats the roles,
// and a role that neither gives an agent uses the executor's.
func (c *Config) Candidates(role policy.Role, routing task.Routing) []string {
	routing = routing.Or(c.Defaults.Routing)
	filled := c.routed(role, routing)
	if filled.Agent == "" {
		executor := c.routed(policy.Executor, routing)
		filled = Role{Agent: executor.Agent, Fallback: cmp.Or(filled.Fallback, executor.Fallback)}
	}
	names := slices.Compact([]string{filled.Agent, filled.Fallback})
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (c *Config) routed(role policy.Role, routing task.Routing) Role {
	first, fallback := routing.Of(role)
	filled := c.Roles.of(role)
	return Role{Agent: c.spelling(cmp.Or(*first, filled.Agent)), Fallback: c.spelling(cmp.Or(*fallback, filled.Fallback))}
}

// Failover returns a task's failover table.
func (c *Config) Failover(routing task.Routing) policy.Failover {
	return policy.Failover{
		OnRateLimit:       cmp.Or(routing.OnRateLimit, c.Defaults.OnRateLimit, c.OnRateLimit),
		OnConnectionError: c.OnConnectionError,
	}
}

// ProfileOf returns the profile that a task of this class gets unless its user chooses.
func (c *Config) ProfileOf(class policy.Class) policy.Profile {
	return cmp.Or(c.Classes[class], class.Profile())
}

// Resolve applies the defaults to a task and checks that it can run. The error is ErrNoExecutor
// or a *task.FieldError.
func (c *Config) Resolve(spec task.Spec) (task.Spec, error) {
	spec = spec.Or(c.Defaults)
	if err := cmp.Or(spec.Validate(), c.CheckRouting(spec.Routing)); err != nil {
		return task.Spec{}, err
	}
	for _, prefix := range spec.Allow {
		if err := agent.ValidatePrefix(prefix); err != nil {
			return task.Spec{}, &task.FieldError{Field: "allow", Err: err}
		}
	}
	if len(c.Candidates(policy.Executor, spec.Routing)) == 0 {
		return task.Spec{}, ErrNoExecutor
	}
	return spec, nil
}

// CheckRouting returns a *task.FieldError if an agent is unknown, or an executor has no tools.
func (c *Config) CheckRouting(r task.Routing) error {
	for _, role := range policy.Executor.Options() {
		first, fallback := r.Of(role)
		field := string(role) + "_by"
		if err := cmp.Or(c.checkAgent(field, *first, role), c.checkAgent("fallback_"+field, *fallback, role)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) checkAgent(field, name string, role policy.Role) error {
	switch named, ok := c.Agent(name); {
	case name == "":
		return nil
	case !ok:
		return fault(field, "unknown agent %q: %s", brief(name), suggest(name, c.agentNames()))
	case role == policy.Executor && !named.HasTools():
		return fault(field, "agent %q is of kind %s, which has no tools to edit files: choose another executor", name, named.Kind)
	default:
		return nil
	}
}

// agentNames lists what a role may name.
func (c *Config) agentNames() []string {
	names := slices.Sorted(maps.Keys(c.Agents))
	for _, kind := range agent.CLIKinds() {
		if !slices.Contains(names, c.spelling(string(kind))) {
			names = append(names, string(kind))
		}
	}
	return names
}
