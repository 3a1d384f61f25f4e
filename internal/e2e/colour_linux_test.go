package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	r := newRig(t, rig.Fixes)
	r.Env = append(r.Env, "TERM=xterm-256color")
	piped := r.Must("run", "Fix", "--id=fix", checkDone)
	assert.NotContains(t, piped.Stdout+piped.Stderr+r.Must("status").Stdout+r.Must("show", "fix").Stdout, "\x1b")

	onTerminal := func() string {
		terminal := r.OnTerminal("show", "fix")
		require.Zero(t, terminal.Wait().Code)
		r.Until("its last line", func() bool { return strings.Contains(terminal.Screen(), "Nothing is running") })
		return terminal.Screen()
	}
	assert.Contains(t, onTerminal(), "\x1b[32mcomplete")
	r.Env = append(r.Env, "NO_COLOR=1")
	assert.NotContains(t, onTerminal(), "\x1b")
}
