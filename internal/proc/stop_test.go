package proc

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStopEndsTheTreeAndNothingElse(t *testing.T) {
	f := newFixture(t)
	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	require.NoError(t, bystander.Start())
	neighbour := f.start(f.spec(awaitGo + "exit 7"))
	released := f.tether()
	spec := f.spec(holdTether + `
		(sh -c 'echo >orphan; exec sleep 600' &)
		"$SELF" setsid 'trap "" TERM; echo >stubborn; while :; do sleep 1; done' &
		sleep 600`)
	run := f.start(spec)
	f.line("orphan")
	f.line("stubborn")
	require.False(t, released())

	run.Stop("silent for too long")
	run.Stop("a later reason")
	exit := f.wait(run)

	assert.Equal(t, Stopped, exit.Ending)
	assert.Equal(t, "silent for too long", exit.Detail)
	assert.True(t, released())
	assert.Equal(t, exit, f.run(spec), "the ending is durable")
	f.sayGo()
	assert.Equal(t, 7, f.wait(neighbour).Code)
	require.NoError(t, bystander.Process.Signal(syscall.SIGUSR1))
	assert.EqualError(t, bystander.Wait(), "signal: user defined signal 1")
}

func TestStopAsksBeforeItKills(t *testing.T) {
	f := newFixture(t)
	run := f.start(f.spec(`trap 'exit 5' TERM; echo >ready; while :; do sleep 0.02; done`))
	f.line("ready")
	run.Stop(strings.Repeat("long €\n", 1000))
	exit := f.wait(run)
	assert.Equal(t, Stopped, exit.Ending)
	assert.Equal(t, 5, exit.Code)
	assert.Contains(t, exit.Detail, "long €\nlong")
}

func TestLeftoversDieWithTheCommand(t *testing.T) {
	f := newFixture(t)
	released := f.tether()
	exit := f.run(f.spec(holdTether + "sleep 600 & (sleep 600 &); exit 4"))
	assert.Equal(t, Exited, exit.Ending)
	assert.Equal(t, 4, exit.Code)
	assert.True(t, released())
}

func TestCancelInterruptsAndStartBeginsAfresh(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("echo output; echo >ready; " + awaitGo)
	shutdown := errors.New("shutting down")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(shutdown)
	_, err := f.pool.Run(ctx, spec)
	require.ErrorIs(t, err, shutdown)
	require.NoDirExists(t, spec.Dir)

	for range 2 {
		run := f.start(spec)
		f.line("ready")
		exit, err := run.Wait(ctx)
		require.ErrorIs(t, err, shutdown)
		assert.Equal(t, Interrupted, exit.Ending)
		assert.False(t, Started(spec.Dir))
	}
	once := spec
	once.Once = true
	assert.Equal(t, Interrupted, f.run(once).Ending)

	f.sayGo()
	assert.Equal(t, Exited, f.run(spec).Ending)
	assert.Equal(t, "output\n", f.read(spec.Dir+".1", StdoutFile))
	assert.DirExists(t, spec.Dir+".2")
}

func TestStartOutwaitsAnInterruptionUnderWay(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("[ -e ready ] && exit 6; echo >ready; sleep 600")
	first := f.start(spec)
	f.line("ready")
	require.NoError(t, first.stop(Interrupted, "shutting down"))
	assert.Equal(t, 6, f.run(spec).Code)
	assert.Equal(t, Interrupted, f.wait(first).Ending)
}

func TestDetachLeavesTheRunGoing(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("echo once >>starts; " + awaitGo)
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(ErrDetach)
	_, err := f.start(spec).Wait(ctx)
	require.ErrorIs(t, err, ErrDetach)
	f.pool.Close()

	again := f.start(spec)
	f.sayGo()
	assert.Equal(t, Exited, f.wait(again).Ending)
	assert.Equal(t, "once\n", f.read(f.work, "starts"))
}

func TestSuspensionDoesNotCountTowardsTheTimeout(t *testing.T) {
	f := newFixture(t)
	// The script freezes its keeper for longer than the timeout, then outlives a few ticks.
	spec := f.spec("kill -STOP $PPID; sleep 7; kill -CONT $PPID; sleep 0.2")
	spec.Timeout = 6 * time.Second
	assert.Equal(t, Exited, f.run(spec).Ending)
}
