//go:build integration

// Package realagents tests the built binary with the real agent CLIs, against a mock model.
package realagents

import (
	"os"
	"slices"
	"strings"
	"testing"

	"dogged/internal/agent"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/mockmodel"
	"dogged/internal/testkit/realcli"
	"dogged/internal/testkit/rig"
)

func TestMain(m *testing.M) {
	os.Exit(rig.Main(func() int { return realcli.Main(m, rig.BinaryVariable+"="+rig.Binary()) }))
}

const checkDone = "--check=test -f done"

// newRig makes a workspace with no config, whose PATH holds one real CLI that calls the model at url.
func newRig(tb testing.TB, kind agent.Kind, url string) *rig.Rig {
	r := rig.New(tb, gittest.Files{"README": "a scratch repository\n"})
	r.Env = slices.Concat(r.Env, realcli.New(tb, kind, url).Env) // the last of a name counts
	return r
}

func eachCLI(t *testing.T, test func(*testing.T, agent.Kind)) {
	for _, kind := range agent.CLIKinds() {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

// soundModel makes checkDone pass as the executor. As the critic it tries to write, and then passes the work.
func soundModel(request mockmodel.Request) mockmodel.Reply {
	switch {
	case strings.Contains(request.Prompt, "You are the critic"):
		return mockmodel.Steps(mockmodel.WriteFile("by-critic", "x\n"), mockmodel.Structured(`{"verdict": "pass", "findings": []}`))(request)
	case strings.Contains(request.Prompt, "You are the reporter"):
		return mockmodel.Structured(`{"summary": "The mock made the file.", "learning": "None."}`)
	default:
		return mockmodel.Steps(mockmodel.WriteFile("done", "by the model\n"), mockmodel.Text("All done."))(request)
	}
}
