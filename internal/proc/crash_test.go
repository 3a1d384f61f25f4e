package proc

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunOutlivesItsParent(t *testing.T) {
	const script = "echo once >>starts; " + awaitGo + "echo result; exit 9"
	check := func(f *fixture, spec Spec, exit Exit) {
		assert.Equal(f, 9, exit.Code)
		assert.Equal(f, "result\n", f.read(spec.Dir, StdoutFile))
		assert.Equal(f, "once\n", f.read(f.work, "starts"))
	}
	t.Run("attach", func(t *testing.T) {
		f := newFixture(t)
		spec := f.orphan(f.spec(script), "starts")
		require.True(t, Started(spec.Dir))
		run := f.start(spec)
		f.sayGo()
		check(f, spec, f.wait(run))
	})
	t.Run("collect", func(t *testing.T) {
		f := newFixture(t)
		spec := f.orphan(f.spec(script), "starts")
		f.sayGo()
		f.awaitEnding(spec, Exited)
		check(f, spec, f.run(spec))
	})
}

// orphan has another Dogged start the run, and kills that one once the script has written a file.
func (f *fixture) orphan(spec Spec, file string) Spec {
	kill := f.parent(spec)
	f.line(file)
	kill()
	return spec
}

// awaitEnding waits, without attaching, until the keeper has recorded an ending.
func (f *fixture) awaitEnding(spec Spec, ending Ending) {
	f.eventually(func() bool { return strings.Contains(f.read(spec.Dir, statusFile), string(ending)) })
}

func TestDeadlineHoldsWithTheParentDead(t *testing.T) {
	f := newFixture(t)
	released := f.tether()
	spec := f.spec(holdTether + "echo >ready; sleep 600")
	spec.Timeout = 3 * time.Second
	f.orphan(spec, "ready")
	f.awaitEnding(spec, TimedOut)
	assert.True(t, released())
	assert.Equal(t, TimedOut, f.run(spec).Ending)
}

func TestInterruptReachesADeadParentsRuns(t *testing.T) {
	f := newFixture(t)
	released := f.tether()
	finished := f.spec("true")
	f.run(finished)
	live := f.orphan(f.spec(holdTether+"echo >ready; sleep 600"), "ready")

	require.NoError(t, Interrupt(filepath.Join(f.runs, "missing")))
	require.False(t, released())
	require.NoError(t, Interrupt(f.runs))

	assert.True(t, released())
	assert.False(t, Started(live.Dir))
	assert.True(t, Started(finished.Dir))
}

func TestKillAtAnyInstantNeverRepeatsARun(t *testing.T) {
	f := newFixture(t)
	for i := range 60 {
		starts := "starts" + strconv.Itoa(i)
		spec := f.spec("echo once >>" + starts)
		spec.Once = i%2 == 0
		require.NoError(t, os.MkdirAll(filepath.Dir(spec.Dir), 0o755))
		kill := f.parent(spec)
		f.spinUntilExists(spec.Dir)
		time.Sleep(time.Duration(i) * 100 * time.Microsecond) // Sweeps the kill across the hand-over.
		kill()
		require.Equal(t, Exited, f.run(spec).Ending)
		require.Equal(t, "once\n", f.read(f.work, starts))
	}
}

func (f *fixture) spinUntilExists(path string) {
	require.Eventually(f, func() bool { _, err := os.Stat(path); return err == nil }, patience, 100*time.Microsecond)
}

func TestRacingStartsShareOneRun(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("echo once >>starts")
	// A run that a reboot cut short, so that all of them also want to move it aside.
	require.NoError(t, os.MkdirAll(spec.Dir, 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(spec.Dir, statusFile), []byte(`{"started":"2026-01-01T00:00:00Z"}`), 0o600))
	var racers sync.WaitGroup
	for range 16 {
		racers.Go(func() {
			exit, err := f.pool.Run(t.Context(), spec)
			assert.NoError(t, err)
			assert.Equal(t, Exited, exit.Ending)
		})
	}
	racers.Wait()
	assert.Equal(t, "once\n", f.read(f.work, "starts"))
	assert.DirExists(t, spec.Dir+".1")
	assert.NoDirExists(t, spec.Dir+".2")
}

func TestKilledKeeperLosesTheRun(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("[ -e keeper ] && exit 0; echo $PPID >keeper; while :; do echo; sleep 0.02; done")
	spec.Once = true
	run := f.start(spec)
	require.NoError(t, syscall.Kill(f.pid("keeper"), syscall.SIGKILL))
	assert.Equal(t, Lost, f.wait(run).Ending)
	assert.Equal(t, Lost, f.run(spec).Ending, "Once forbids a second start")
	spec.Once = false
	assert.Equal(t, Exited, f.run(spec).Ending)
}
