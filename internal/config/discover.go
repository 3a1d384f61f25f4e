package config

import (
	"cmp"

	"dogged/internal/agent"
	"dogged/internal/policy"
)

// adopt makes the CLIs that were found the agents and, if no executor is named, gives them roles.
func (c *Config) adopt(found []agent.Kind) {
	c.Agents = map[string]agent.Config{}
	for _, kind := range found {
		c.Agents[string(kind)] = agent.Config{Kind: kind}
	}
	if len(found) == 0 || c.Roles.Executor.Agent != "" {
		return
	}
	first, second := string(found[0]), string(standBy(found[0], found[1:]))
	c.Roles.Executor = Role{Agent: first, Fallback: cmp.Or(c.Roles.Executor.Fallback, second)}
	if second != "" && c.Roles.Critic.Agent == "" {
		// The first is a critic too, for the tasks that the second writes.
		c.Roles.Critic = Role{Agent: second, Fallback: cmp.Or(c.Roles.Critic.Fallback, first)}
	}
}

// standBy returns a CLI known to be of another family than first, or else one that may be.
func standBy(first agent.Kind, others []agent.Kind) agent.Kind {
	var unknown agent.Kind
	for _, kind := range others {
		switch family := (agent.Config{Kind: kind}).KnownFamily(); family {
		case "":
			unknown = cmp.Or(unknown, kind)
		case agent.Config{Kind: first}.KnownFamily():
		default:
			return kind
		}
	}
	return unknown
}

// chooseExecutor makes the first declared agent with tools the executor, unless there is one.
func (c *Config) chooseExecutor(declared []string) {
	for _, name := range declared {
		if c.Roles.Executor.Agent == "" && c.Agents[name].HasTools() {
			c.Roles.Executor.Agent = name
		}
	}
}

// declareRoleAgents adds the bare kinds that roles name, so that Agents holds all that are in use.
func (c *Config) declareRoleAgents() {
	for _, role := range policy.Executor.Options() {
		filled := c.Roles.of(role)
		filled.Agent, filled.Fallback = c.spelling(filled.Agent), c.spelling(filled.Fallback)
		for _, name := range []string{filled.Agent, filled.Fallback} {
			if named, ok := c.Agent(name); ok {
				c.Agents[name] = named
			}
		}
	}
}
