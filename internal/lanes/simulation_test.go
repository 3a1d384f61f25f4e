package lanes

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/config"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
)

// simulation runs hourly sweeps on the real rules and the real portfolio, with made-up agents.
type simulation struct {
	t        *testing.T
	rand     *rand.Rand
	settings config.Factory
	// fertile says whether agents find anything, and users add tasks.
	enabled, fertile bool

	now        time.Time
	board      policy.Board
	candidates portfolio.Portfolio
	inputs     policy.Inputs
	backedUp   time.Time
	usersBusy  bool
	// owed is how many runs each lane's working task still needs, and jobs what it works on.
	owed map[policy.Lane]int
	jobs map[policy.Lane]string

	days      map[time.Time]*policy.LaneBudget
	started   map[policy.Lane][]time.Time
	pilots    int
	idleTicks int
}

var day1 = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)

func newSimulation(t *testing.T, seed uint64) *simulation {
	return &simulation{
		t: t, rand: rand.New(rand.NewPCG(seed, 0)), settings: config.DefaultFactory(), enabled: true, fertile: true, now: day1,
		owed: map[policy.Lane]int{}, jobs: map[policy.Lane]string{}, days: map[time.Time]*policy.LaneBudget{}, started: map[policy.Lane][]time.Time{},
	}
}

func (m *simulation) today() *policy.LaneBudget {
	day := policy.Day(m.now)
	if m.days[day] == nil {
		m.days[day] = &policy.LaneBudget{Enabled: m.enabled, Cap: policy.Usage{Runs: m.settings.MaxRunsPerDay, CostUSD: m.settings.MaxCostUSDPerDay}}
	}
	return m.days[day]
}

func (m *simulation) situation() policy.Situation {
	s := policy.Situation{
		Now: m.now, Rules: m.settings.SweepRules(), Board: m.board, Budget: *m.today(), Theme: "bees", HasAgent: true, UsersBusy: m.usersBusy,
		Inputs: m.candidates.Inputs(),
	}
	s.Unreviewed, s.Unlearned, s.Unfiled, s.Verifications, s.News = m.inputs.Unreviewed, m.inputs.Unlearned, m.inputs.Unfiled, m.inputs.Verifications, m.inputs.News
	s.Untidy = m.inputs.Untidy || m.now.Sub(m.backedUp) >= backupEvery
	for lane := range m.owed {
		s.Working = append(s.Working, lane)
	}
	if s.PilotHasWork() {
		s.Budget.Kept = m.settings.PilotShare
	}
	return s
}

func (m *simulation) run(days int) {
	for range days * 24 {
		if m.usersBusy = m.fertile && m.rand.IntN(10) == 0; m.usersBusy {
			m.taskEnded()
		}
		for lane := policy.LanePortfolio; lane <= policy.LaneRefill; lane++ {
			m.work(lane)
		}
		m.sweep()
		if m.now = m.now.Add(time.Hour); m.board.Idle {
			m.idleTicks++
		}
	}
}

func (m *simulation) sweep() {
	var ran []policy.Lane
	for {
		s := m.situation()
		lane := s.NextLane(ran)
		mayDiscover := s.Budget.Refuses(policy.LaneDiscovery) == "" && !s.UsersBusy && !slices.Contains(s.Working, policy.LaneDiscovery)
		if m.board.FloorCounter >= m.settings.DiscoveryFloor && mayDiscover && lane != 0 {
			require.Equal(m.t, policy.LaneDiscovery, lane, "Discovery is put off past the floor at %s", m.now)
		}
		if lane == 0 {
			m.board.Refill(s, ran)
			return
		}
		require.False(m.t, lane.NeedsAgent() && m.usersBusy)
		require.True(m.t, len(ran) < m.settings.MaxCycles || lane == policy.LaneRefill)
		ran, m.started[lane], m.jobs[lane] = append(ran, lane), append(m.started[lane], m.now), jobOf(lane, s).CandidateID
		m.board.Started(lane, s)
		m.begin(lane)
		m.work(lane)
	}
}

func (m *simulation) begin(lane policy.Lane) {
	switch {
	case lane == policy.LanePilot:
		m.owed[lane], m.candidates.Find(m.jobs[lane]).Pilot = 4+m.rand.IntN(16), &portfolio.Pilot{TaskID: "pilot"}
	case lane == policy.LanePrompts:
		m.owed[lane] = 2
	case lane.NeedsAgent():
		m.owed[lane] = 1
	default:
		m.owed[lane] = 0
	}
}

// work gives a lane's task up to four of the runs that it needs, as far as the gate would.
func (m *simulation) work(lane policy.Lane) {
	if _, working := m.owed[lane]; !working {
		return
	}
	for runs := 0; m.owed[lane] > 0; runs++ {
		if runs == 4 || m.usersBusy || m.situation().Budget.Refuses(lane) != "" {
			return
		}
		used := &m.today().Others
		if lane == policy.LanePilot {
			used = &m.today().Pilot
		}
		used.Runs++
		used.CostUSD += m.rand.Float64() * dearestRun
		m.owed[lane]--
	}
	delete(m.owed, lane)
	yield := policy.FoundNothing
	if m.finish(lane) {
		yield = policy.FoundSomething
	}
	m.candidates.Rank(m.settings.TopN, m.settings.Watchlist)
	m.board.Finished(lane, yield, m.settings.RestLengths(), m.now)
	m.inputs.News = lane != policy.LaneDigest && (m.inputs.News || lane != policy.LaneCleanup)
}

const dearestRun = 0.8

func (m *simulation) taskEnded() {
	in := &m.inputs
	in.Unreviewed, in.Unlearned, in.Unfiled, in.Untidy, in.News = in.Unreviewed+1, in.Unlearned+1, in.Unfiled+m.rand.IntN(2), true, true
}

func (m *simulation) finish(lane policy.Lane) (found bool) {
	candidate := m.candidates.Find(m.jobs[lane])
	switch lane {
	case policy.LanePortfolio:
		for _, c := range m.candidates.Where(func(c *portfolio.Candidate) bool { return c.Changed }) {
			c.Rescore(portfolio.Score{Score: float64(m.rand.IntN(100))})
			c.Changed = false
		}
		return true
	case policy.LaneCritic:
		return candidate.Criticised(portfolio.Critique{TS: m.now, Hash: candidate.Hash(), Rejects: candidate.Critique == nil && m.rand.IntN(3) == 0})
	case policy.LaneDiscovery:
		if m.fertile {
			m.candidates.Add(portfolio.Idea{Title: fmt.Sprint("idea ", m.rand.Uint64())}, "", m.now)
			m.board.Findings++
		}
	case policy.LanePilot:
		candidate.Piloted(policy.Complete, "commit", m.now)
		m.pilots++
		m.inputs.Verifications++
		m.taskEnded()
		return true
	case policy.LanePrompts:
		m.inputs.Unreviewed = 0
	case policy.LaneAntiPatterns:
		m.inputs.Unfiled = 0
	case policy.LaneLearning:
		m.inputs.Unlearned = 0
	case policy.LaneCleanup:
		m.inputs.Untidy, m.backedUp = false, m.now
	case policy.LaneVerification:
		m.inputs.Verifications = 0
	}
	return m.fertile
}

func (m *simulation) runsFrom(day time.Time) (total, most int) {
	for date, budget := range m.days {
		if runs := budget.Used().Runs; !date.Before(day) {
			total, most = total+runs, max(most, runs)
		}
	}
	return total, most
}

func longestGap(times []time.Time, end time.Time) (longest time.Duration) {
	last := day1
	for _, at := range append(times, end) {
		longest, last = max(longest, at.Sub(last)), at
	}
	return longest
}

func TestThirtyBusyDaysStarveNoLaneAndKeepTheCaps(t *testing.T) {
	for seed := range uint64(20) {
		m := newSimulation(t, seed)
		m.run(30)
		for _, lane := range policy.Lanes() {
			assert.LessOrEqual(t, longestGap(m.started[lane], m.now), 7*24*time.Hour, "seed %d: %s", seed, lane.Name())
		}
		assert.GreaterOrEqual(t, m.pilots, 10, "seed %d", seed)
		for day, budget := range m.days {
			assert.LessOrEqual(t, budget.Used().Runs, m.settings.MaxRunsPerDay, day)
			assert.Less(t, budget.Used().CostUSD, m.settings.MaxCostUSDPerDay+dearestRun, day)
		}
		if seed == 0 {
			total, most := m.runsFrom(day1)
			t.Logf("%d runs, at most %d a day; %d pilots; %d discoveries", total, most, m.pilots, len(m.started[policy.LaneDiscovery]))
		}
	}
}

func TestThirtyDaysWithNoFactoryBlockCallNoAgent(t *testing.T) {
	m := newSimulation(t, 1)
	m.enabled = false
	m.run(30)
	total, _ := m.runsFrom(day1)
	assert.Zero(t, total)
	for _, lane := range []policy.Lane{policy.LaneAntiPatterns, policy.LaneCleanup, policy.LaneDigest} {
		assert.NotEmpty(t, m.started[lane], lane.Name())
	}
}

func TestCallsFallToAFewADayWhenNothingTurnsUp(t *testing.T) {
	for seed := range uint64(20) {
		m := newSimulation(t, seed)
		m.run(3)
		m.fertile = false
		m.run(17) // for the pilots of what was found
		quiet := m.now
		m.idleTicks = 0
		m.run(10)
		total, most := m.runsFrom(quiet)
		assert.LessOrEqual(t, most, 3, "seed %d", seed)
		assert.Greater(t, m.idleTicks, 10*24*8/10, "seed %d", seed)
		assert.LessOrEqual(t, longestGap(m.started[policy.LaneDiscovery], m.now), 3*24*time.Hour, "it still looks")
		if seed == 0 {
			t.Logf("%d runs in 10 days, at most %d a day; idle after %d of 240 ticks", total, most, m.idleTicks)
		}
	}
}
