//go:build integration

package proc

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/sandbox"
)

func TestJailedRunOutlivesItsParentAndStops(t *testing.T) {
	f := newFixture(t)
	released := f.tether()
	spec := f.spec(holdTether + `echo once >>starts; ` + awaitGo + `echo alive
		("$SELF" setsid 'trap "" TERM; echo >daemon; sleep 600' &)
		sleep 600`)
	spec.Jail = sandbox.Policy{Hidden: []string{f.runs}}.Jail()
	f.orphan(spec, "starts")
	f.sayGo()
	f.line("daemon")
	require.False(t, released())

	run := f.start(spec)
	run.Stop("enough")

	assert.Equal(t, Stopped, f.wait(run).Ending)
	assert.True(t, released())
	assert.Equal(t, "once\n", f.read(f.work, "starts"))
	assert.Equal(t, "alive\n", f.read(spec.Dir, StdoutFile))
}
