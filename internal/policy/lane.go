package policy

// Lane is one of the ten fallback lanes, by its number. A user's task has lane 0.
type Lane int

// The lanes, in the order in which a sweep tries them.
const (
	LanePortfolio Lane = iota + 1
	LanePrompts
	LaneCritic
	LaneAntiPatterns
	LaneDiscovery
	LanePilot
	LaneLearning
	LaneCleanup
	LaneVerification
	LaneDigest
	// LaneRefill is no lane, and is in no cycle. It marks the task in which the reporter writes seeds.
	LaneRefill
)

// Dispatcher is the id of the Schedule that starts every sweep.
const Dispatcher = "fallback-dispatcher"

// RankLane is the rank of all that a lane does, behind any task of a user.
const RankLane = 5

var laneTable = [...]struct {
	name  string
	class Class
	agent bool
}{
	LanePortfolio:    {"Portfolio review", ClassPortfolioReview, true},
	LanePrompts:      {"Prompt self-review", ClassPromptImprovement, true},
	LaneCritic:       {"Critic", ClassCritic, true},
	LaneAntiPatterns: {"Anti-pattern update", ClassAntiPatternUpdate, false},
	LaneDiscovery:    {"Discovery", ClassDiscovery, true},
	LanePilot:        {"Small-bet pilot", ClassPilot, true},
	LaneLearning:     {"Learning", ClassLearning, true},
	LaneCleanup:      {"Cleanup", ClassCleanup, false},
	LaneVerification: {"Real-surface verification", ClassVerification, false},
	LaneDigest:       {"Digest", ClassDigest, false},
	LaneRefill:       {"Auto-refill", ClassLearning, true},
}

// Lanes lists the ten lanes in order.
func Lanes() []Lane {
	var lanes []Lane
	for lane := LanePortfolio; lane <= LaneDigest; lane++ {
		lanes = append(lanes, lane)
	}
	return lanes
}

// Name returns what people call the lane.
func (l Lane) Name() string { return laneTable[l].name }

// Class returns the class of the lane's tasks.
func (l Lane) Class() Class { return laneTable[l].class }

// NeedsAgent reports whether the lane calls an agent, and so costs money.
func (l Lane) NeedsAgent() bool { return laneTable[l].agent }

// Routine reports whether a task is just a lane's activity, with no worktree, checks or review.
func (l Lane) Routine() bool { return l != 0 && l != LanePilot }

// Worked takes in an iteration of a routine task: its note, and whether its result was valid and
// stored. One that was not is tried again, as often as the profile has approaches.
func (c *Course) Worked(stored bool, note string) (Verdict, Move) {
	c.Iterations++
	if stored {
		return VerdictComplete, End(Complete, note)
	}
	if c.Ended++; c.Ended >= c.Limits().Approaches || c.Left() == 0 {
		return VerdictFailed, End(Failed, note)
	}
	return VerdictFailed, Move{Step: StepAttempt}
}
