package config

import (
	"testing"

	"github.com/stretchr/testify/require"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/task"
)

func FuzzFiles(f *testing.F) {
	for _, name := range []string{FileName, "tasks.yaml", "tasks.json"} {
		f.Add([]byte(sample(f, name)))
	}
	f.Add([]byte("- &a {goal: !!str a}\n- <<: [*a]\n  ? id\n  : >-\n   b\n---\ngoal: 'c'\n...\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := parseConfig(data, agent.CLIKinds); err == nil {
			for _, name := range c.Candidates(policy.Critic, task.Routing{}) {
				named, _ := c.Agent(name)
				require.NoError(t, named.Validate())
			}
		}
		tasks, err := parseTasks("t.yaml", data)
		if err != nil {
			require.ErrorAs(t, err, new(*Error))
			return
		}
		require.NotEmpty(t, tasks)
		for _, l := range tasks {
			require.NoError(t, l.Spec.Validate())
		}
	})
}
