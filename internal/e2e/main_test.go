// Package e2e tests the built binary, with a real Temporal server, git and SQLite, and scripted agents.
package e2e

import (
	"os"
	"testing"

	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

// checkDone is the check that rig.Fixes makes pass.
const checkDone = "--check=test -f done"

// newRig makes a workspace whose one agent, "scripted", runs these lines, with more config after it.
func newRig(t *testing.T, lines string, more ...string) *rig.Rig {
	t.Helper()
	t.Parallel()
	r := rig.New(t, gittest.Files{"README": "a scratch repository\n", ".gitignore": "dogged.yaml\n"})
	r.Configure(lines, more...)
	return r
}
