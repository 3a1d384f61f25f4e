package config

import (
	"bytes"
	_ "embed"
	"fmt"

	"dogged/internal/agent"
	"dogged/internal/policy"
)

//go:embed template.yaml
var settingsTemplate string

const templateHead = `# Dogged's settings. All are optional. Remove the "# " before one to change it.

`

const noAgentsTemplate = `# No agent CLI was found on PATH. Install claude, codex, opencode, gemini or copilot,
# or declare an agent here.
# agents:
#   script: {kind: command, command: [sh, /opt/agent.sh]}
`

// Template returns a commented dogged.yaml that means the same as no file, given the CLIs found.
func Template(found []agent.Kind) []byte {
	file := bytes.NewBufferString(templateHead)
	if len(found) == 0 {
		file.WriteString(noAgentsTemplate)
	} else {
		writeAgents(file, found)
	}
	file.WriteString("\n" + settingsTemplate)
	return file.Bytes()
}

func writeAgents(file *bytes.Buffer, found []agent.Kind) {
	file.WriteString("agents:  # the agent CLIs found on PATH\n")
	for _, kind := range found {
		fmt.Fprintf(file, "  %s: {kind: %[1]s}\n", kind)
	}
	var c Config
	c.adopt(found)
	file.WriteString("\nroles:  # executor, commander, critic, reporter; one left out uses the executor's agents\n")
	for _, role := range policy.Executor.Options() {
		switch filled := c.Roles.of(role); {
		case filled.Fallback != "":
			fmt.Fprintf(file, "  %s: {agent: %s, fallback: %s}\n", role, filled.Agent, filled.Fallback)
		case filled.Agent != "":
			fmt.Fprintf(file, "  %s: {agent: %s}\n", role, filled.Agent)
		}
	}
}
