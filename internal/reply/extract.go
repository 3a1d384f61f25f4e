// Package reply reads what agents answer: the last JSON object of a final message, validated for
// its step.
package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// MaxBytes is how much of the end of a message is searched for the reply.
const MaxBytes = 1 << 20

// Reply is a step's reply, by pointer.
type Reply[T any] interface {
	*T
	// Validate says what makes the reply unusable, and clips what is merely too long.
	Validate() error
}

// Parse reads a reply. Its error is written for the agent, which is asked once more.
func Parse[T any, P Reply[T]](message string) (T, error) {
	var reply T
	object, err := lastObject(message)
	if err != nil {
		return reply, err
	}
	if err := json.Unmarshal(object, &reply); err != nil {
		return reply, fmt.Errorf("the JSON object has the wrong shape: %w", err)
	}
	return reply, P(&reply).Validate()
}

var objectStart = regexp.MustCompile(`\{\s*"`)

// lastObject finds the last JSON object that is not part of another. If the last one is broken, an
// earlier one does not stand in for it: that may be an example, or a verdict since withdrawn.
func lastObject(message string) (json.RawMessage, error) {
	rest := message[max(0, len(message)-MaxBytes):]
	var last json.RawMessage
	problem := errors.New("the message holds no JSON object")
	var broken error
	for {
		start := objectStart.FindStringIndex(rest)
		if start == nil {
			if broken != nil && strings.Count(rest, "}") > strings.Count(rest, "{") {
				return nil, broken // it closes only now, so what was found is part of it
			}
			return last, problem
		}
		rest, last = rest[start[0]:], nil
		err := json.NewDecoder(strings.NewReader(rest)).Decode(&last)
		if err == nil {
			rest, problem = rest[len(last):], nil
			continue
		}
		problem = fmt.Errorf("the last JSON object is not valid: %w", err)
		broken = problem
		var syntax *json.SyntaxError
		if !errors.As(err, &syntax) {
			return nil, problem
		}
		// What was read belongs to the broken object, but for a brace that a stray quote swallowed.
		rest = rest[max(1, int(syntax.Offset)-len(`{ "x`)):]
	}
}
