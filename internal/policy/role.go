package policy

// Role is the job for which an agent is called.
type Role string

// The roles. Only the executor may write.
const (
	Executor  Role = "executor"
	Commander Role = "commander"
	Critic    Role = "critic"
	Reporter  Role = "reporter"
)

// Options lists the roles.
func (Role) Options() []Role { return []Role{Executor, Commander, Critic, Reporter} }

// Priority orders tasks that have not started.
type Priority string

// The priorities.
const (
	High   Priority = "high"
	Normal Priority = "normal"
	Low    Priority = "low"
)

// Options lists the priorities.
func (Priority) Options() []Priority { return []Priority{High, Normal, Low} }

// UnmarshalText accepts a priority's name in any letter case.
func (p *Priority) UnmarshalText(text []byte) (err error) {
	*p, err = Choose("priority", string(text), p.Options()...)
	return err
}

// RankStarted is the rank of a task that has begun. Ranks are Temporal's priority keys: the
// lowest goes first.
const RankStarted = 1

// Rank returns the rank of a task that has not begun.
func (p Priority) Rank() int {
	switch p {
	case High:
		return 2
	case Low:
		return 4
	default:
		return 3
	}
}
