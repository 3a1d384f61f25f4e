package chaos

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

var (
	kills = flag.Int("kills", 12, "how often to kill dogged")
	seed  = flag.Uint64("seed", 0, "chooses the moments; 0 picks a seed")
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

func TestKillsLoseNothingAndRepeatNothing(t *testing.T) {
	seed := cmp.Or(*seed, rand.Uint64())
	t.Logf("make chaos SEED=%d KILLS=%d", seed, *kills)
	adoptOrphans(t)
	r := newLoad(t)
	s := &storm{owner: &owner{Rig: r}, random: rand.New(rand.NewPCG(seed, 0)), startUp: 200 * time.Millisecond}
	stopReading := keepReadingExports(t, r)

	for kill := range *kills {
		// The first ones meet a workspace whose databases are still being made.
		if kill < 4 || s.random.IntN(3) == 0 {
			s.killWhileStarting()
		} else {
			s.killAtWork()
		}
	}
	up := r.Up()
	laneTasks := s.finish()
	require.Zero(t, up.Interrupt().Code)
	stopReading()

	awaitNoOrphans(r)
	audit(t, r, s.waves)
	auditSweeps(t, r, laneTasks)
	t.Logf("%d kills, %d tasks, %d cycles of sweeps, %d agent runs", *kills, s.waves*len(kinds), len(r.Status().FallbackLog), len(r.Calls()))
	if slices.Sort(s.resumed); len(s.resumed) > 0 {
		t.Logf("from a restart to the next agent or check: median %s, longest %s", s.resumed[len(s.resumed)/2], s.resumed[len(s.resumed)-1])
	}
}

// storm starts `dogged up` and kills it, again and again.
type storm struct {
	*owner
	random *rand.Rand
	// startUp is how long the last whole start took.
	startUp time.Duration
	resumed []time.Duration
}

func (s *storm) killWhileStarting() {
	up := s.Start("up")
	// Squaring favours the first milliseconds.
	share := s.random.Float64()
	time.Sleep(time.Duration(share * share * float64(s.startUp)))
	s.kill(up)
}

func (s *storm) killAtWork() {
	hadWork, begun, started := isAtWork(s.state()), s.begun(), time.Now()
	up := s.Up()
	s.startUp = time.Since(started)
	s.Until("work to resume", func() bool {
		s.tend(true)
		hadWork = hadWork && isAtWork(s.state())
		return s.begun() > begun
	})
	if hadWork {
		s.resumed = append(s.resumed, time.Since(started).Round(time.Millisecond))
	}
	for end := time.Now().Add(time.Duration(s.random.ExpFloat64() * float64(700*time.Millisecond))); time.Now().Before(end); {
		s.tend(true)
		time.Sleep(min(time.Until(end), 50*time.Millisecond))
	}
	s.kill(up)
}

func (s *storm) kill(up *rig.Process) {
	require.False(s.T, up.Ended(), "dogged up ended by itself: %s", up.Output().Stderr)
	up.Crash()
	s.killCommands()
}

// begun counts the agents and checks that were started, which only a live Dogged does.
func (s *storm) begun() int { return strings.Count(strings.Join(s.Lines("journal"), "\n"), "begin ") }
