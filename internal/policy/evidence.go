package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Direction says which way a metric is better.
type Direction string

// The directions. Up is the default.
const (
	Up   Direction = "up"
	Down Direction = "down"
)

// Options lists the directions.
func (Direction) Options() []Direction { return []Direction{Up, Down} }

// UnmarshalText accepts a direction in any letter case.
func (d *Direction) UnmarshalText(text []byte) (err error) {
	*d, err = Choose("metric direction", string(text), d.Options()...)
	return err
}

// Metric says how to compare a task's scores.
type Metric struct {
	Direction Direction `json:"direction,omitempty"`
	MinDelta  float64   `json:"min_delta,omitempty"`
}

func (m Metric) gain(score, over float64) float64 {
	if m.Direction == Down {
		return over - score
	}
	return score - over
}

func (m Metric) beats(score, best float64) bool {
	// Without the tolerance, 0.3 would not beat 0.2 by 0.1.
	const tolerance = 1 - 1e-9
	gain := m.gain(score, best)
	return gain > 0 && gain >= m.MinDelta*tolerance
}

// Checkpoint is a commit of a task's work, with what the checks and the metric made of it.
type Checkpoint struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	// Passed has an entry for each check, in the task's order.
	Passed []bool `json:"passed,omitempty"`
	// Output is the OutputDigest of the failing checks.
	Output string `json:"output,omitempty"`
	// Score is nil if the task has no metric, or it printed no number.
	Score *float64 `json:"score,omitempty"`
}

// AllPassed reports whether no check failed.
func (c Checkpoint) AllPassed() bool { return !slices.Contains(c.Passed, false) }

// Passing counts the checks that passed.
func (c Checkpoint) Passing() int {
	n := 0
	for _, passed := range c.Passed {
		if passed {
			n++
		}
	}
	return n
}

func (c Checkpoint) breaks(before Checkpoint) bool {
	for i := range min(len(c.Passed), len(before.Passed)) {
		if before.Passed[i] && !c.Passed[i] {
			return true
		}
	}
	return false
}

// volatile matches what differs between two runs of the same failure.
var volatile = regexp.MustCompile(strings.Join([]string{
	`\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?`,
	`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\w{3} +\d\d?|\d\d? \w{3})\b`,
	`\b\d\d?:\d\d:\d\d(?:[.,]\d+)?`,
	`\b1\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b`, // Unix times
	`\b(?:\d+(?:\.\d+)? ?(?:[nuµm]?s|[mh]|secs?|(?:milli)?seconds?|mins?|minutes?))+\b`,
	`(?i:duration|elapsed|time)(?:_ms)?[:= ]+\d+(?:\.\d+)?\w*`,
	`(?:/private)?(?:/tmp|/var/tmp|/var/folders|/dev/shm)/[^\s:'")]*`,
	`\b0x[0-9a-fA-F]{5,}\b|\+0x[0-9a-f]+\b|@[0-9a-f]{6,}\b|\bgoroutine \d+`,
	`\(cached\)|' \(\d+\) panicked`, // go test's stand-in for a time; Rust's thread ids
	`(?:localhost|\b\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-f:]+\]):\d+`,
}, "|"))

// filler matches, once times are masked, what test runners print or not by how long a run took.
var filler = regexp.MustCompile(`(?: \(_\)|, estimated _| _\b)+|={3,}`)

// escape matches a terminal's control sequences, whose parameters look like numbers.
var escape = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// OutputDigest identifies a check's output, ignoring times, temporary paths and addresses.
func OutputDigest(output string) string {
	masked := volatile.ReplaceAllString(escape.ReplaceAllString(output, ""), "_")
	return digest(filler.ReplaceAllString(masked, ""))[:16]
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// number takes a hyphen or a dot that follows a letter or digit, as in "run-3", for punctuation.
var number = regexp.MustCompile(`(?:\B-)?(?:\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+(?:\.\d+)?|\B\.\d+)(?:[eE][-+]?\d+)?`)

var ellipsis = regexp.MustCompile(`\.{2,}`)

// LastNumber returns the last number that a metric command printed, or nil.
func LastNumber(output string) *float64 {
	numbers := number.FindAllString(ellipsis.ReplaceAllString(escape.ReplaceAllString(output, ""), " "), -1)
	if len(numbers) == 0 {
		return nil
	}
	score, err := strconv.ParseFloat(strings.ReplaceAll(numbers[len(numbers)-1], ",", ""), 64)
	if err != nil || math.IsInf(score, 0) {
		return nil
	}
	return &score
}
