package reply

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"dogged/internal/policy"
	"dogged/internal/task"
)

// The most characters kept of a reply's texts, and the most that an approval may ask for.
const (
	maxNote    = 1_000
	maxPlan    = 8_000
	maxCommand = 32_000
)

// Status is an executor's own account of where the work stands.
type Status string

// The statuses that Dogged acts on. Any other leaves the decision to the checks.
const (
	Continue      Status = "continue"
	Failed        Status = "failed"
	NeedsApproval Status = "needs_approval"
)

// Executor is the reply to the steps attempt and repair.
type Executor struct {
	Status      Status        `json:"status,omitempty"`
	Note        string        `json:"note,omitempty"`
	Learning    string        `json:"learning,omitempty"`
	FailureKind string        `json:"failure_kind,omitempty"`
	Approval    *task.Request `json:"approval,omitempty"`
}

// ParseExecutor reads an executor's reply. It is optional, so what cannot be used is left out, and
// the last line of a message with no reply is its note.
func ParseExecutor(message string) Executor {
	var given struct {
		Executor
		Approval json.RawMessage `json:"approval"`
	}
	object, err := lastObject(message)
	if err != nil {
		return Executor{Note: task.LastLine(message, maxNote)}
	}
	_ = json.Unmarshal(object, &given) // a field of the wrong type stays empty; the others are read
	r := given.Executor
	r.Status = Status(strings.ReplaceAll(policy.Slug(string(r.Status)), "-", "_"))
	r.Note, r.Learning = task.Clip(r.Note, maxNote), task.Clip(r.Learning, maxNote)
	r.FailureKind = policy.Slug(task.Clip(r.FailureKind, 60))
	if request := parseRequest(given.Approval); r.Status == NeedsApproval || (r.Status == "" && request.Reason+request.Command != "") {
		request.Reason = cmp.Or(request.Reason, r.Note, "the executor gave no reason")
		r.Status, r.Approval = NeedsApproval, &request
	}
	return r
}

// parseRequest never keeps part of an act: a person must see exactly what would be performed.
func parseRequest(data json.RawMessage) task.Request {
	var request task.Request
	if len(data) == 0 {
		return request
	}
	err := json.Unmarshal(data, &request)
	request.Reason = task.Clip(request.Reason, maxPlan)
	if err == nil && len(data) > maxCommand {
		err = fmt.Errorf("it is over %d bytes", maxCommand)
	}
	if err != nil {
		return task.Request{Reason: strings.TrimSpace(fmt.Sprintf("%s (Dogged will perform nothing, since it could not use the request: %v)", request.Reason, err))}
	}
	return request
}
