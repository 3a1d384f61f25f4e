package policy

// Class says what sort of work a task is. It picks the profile unless the user does.
type Class string

// The classes. A task may also have none.
const (
	ClassPortfolioReview     Class = "portfolio-review"
	ClassAntiPatternUpdate   Class = "anti-pattern-update"
	ClassLearning            Class = "learning"
	ClassCleanup             Class = "cleanup"
	ClassVerification        Class = "real-surface-verification"
	ClassDigest              Class = "digest"
	ClassCandidate           Class = "candidate"
	ClassPilot               Class = "small-bet-pilot"
	ClassCritic              Class = "critic"
	ClassDiscovery           Class = "discovery"
	ClassPromptImprovement   Class = "prompt-self-improvement"
	ClassAntiPatternAnalysis Class = "anti-pattern-analysis"
)

// Options lists the classes.
func (Class) Options() []Class {
	return []Class{
		ClassPortfolioReview, ClassAntiPatternUpdate, ClassLearning, ClassCleanup, ClassVerification, ClassDigest,
		ClassCandidate, ClassPilot, ClassCritic, ClassDiscovery, ClassPromptImprovement, ClassAntiPatternAnalysis,
	}
}

// UnmarshalText accepts a class's name in any letter case.
func (c *Class) UnmarshalText(text []byte) (err error) {
	*c, err = Choose("class", string(text), c.Options()...)
	return err
}

// Profile returns the profile that a task of this class gets by default.
func (c Class) Profile() Profile {
	switch c {
	case ClassPortfolioReview, ClassAntiPatternUpdate, ClassLearning, ClassCleanup, ClassVerification, ClassDigest:
		return Standard
	case ClassPromptImprovement, ClassAntiPatternAnalysis:
		return Exhaustive
	default:
		return Persistent
	}
}
