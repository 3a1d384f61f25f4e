package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"dogged/internal/policy"
)

// ApprovalKind says what a person is asked for.
type ApprovalKind string

// The kinds of approval.
const (
	ApprovalBlocker      ApprovalKind = "blocker"
	ApprovalAct          ApprovalKind = "act"
	ApprovalBrowserWrite ApprovalKind = "browser-write"
	ApprovalReviewWaiver ApprovalKind = "review-waiver"
)

// State returns the state of a task that is parked on this kind of approval.
func (k ApprovalKind) State() policy.State {
	switch k {
	case ApprovalBrowserWrite:
		return policy.DeferredBrowserWrite
	case ApprovalReviewWaiver:
		return policy.BlockedIndependence
	default:
		return policy.BlockedApproval
	}
}

// Bucket is where every approval is filed.
const Bucket = "security-approve"

// MaxNoteLength is the most characters that a person's note may have.
const MaxNoteLength = 20_000

// Request is what a task asks leave for. If approved, Dogged performs exactly Command and Browser.
type Request struct {
	Reason  string        `json:"reason"`
	Command string        `json:"command"`
	Browser []BrowserStep `json:"browser"`
}

// BrowserAction is what a BrowserStep does.
type BrowserAction string

// The browser actions.
const (
	BrowserGoto   BrowserAction = "goto"
	BrowserFill   BrowserAction = "fill"
	BrowserClick  BrowserAction = "click"
	BrowserUpload BrowserAction = "upload"
	BrowserSubmit BrowserAction = "submit"
)

// Options lists the browser actions.
func (BrowserAction) Options() []BrowserAction {
	return []BrowserAction{BrowserGoto, BrowserFill, BrowserClick, BrowserUpload, BrowserSubmit}
}

// UnmarshalText accepts a browser action in any letter case.
func (a *BrowserAction) UnmarshalText(text []byte) (err error) {
	*a, err = policy.Choose("browser action", string(text), a.Options()...)
	return err
}

// BrowserStep is one step in a browser. Value is the text to fill in, or the file to upload.
type BrowserStep struct {
	Action   BrowserAction `json:"action"`
	URL      string        `json:"url,omitempty"`
	Selector string        `json:"selector,omitempty"`
	Value    string        `json:"value,omitempty"`
}

// String returns the whole step on one line.
func (s BrowserStep) String() string {
	words := []string{string(s.Action)}
	for _, part := range []string{s.URL, s.Selector, s.Value} {
		if part != "" {
			words = append(words, strconv.Quote(part))
		}
	}
	return strings.Join(words, " ")
}

// Approval is a question that waits on a person.
type Approval struct {
	ID     string       `json:"id"`
	TS     time.Time    `json:"ts"`
	TaskID string       `json:"task_id"`
	Bucket string       `json:"bucket"`
	Kind   ApprovalKind `json:"kind"`
	Request
}

// Answer is the payload of the signal and the Update "approval".
type Answer struct {
	ID       string          `json:"id"`
	Decision policy.Decision `json:"decision"`
	By       string          `json:"by,omitempty"`
	Note     string          `json:"note,omitempty"`
}

// Validate refuses an answer that could not answer any approval.
func (a Answer) Validate() error {
	switch {
	case a.ID == "":
		return errors.New("the answer names no approval id")
	case a.Decision == "":
		return errors.New("the answer has no decision: use approve, reject or modify")
	case a.Decision == policy.Modify && strings.TrimSpace(a.Note) == "":
		return errors.New("modify needs a note that says what to do instead")
	}
	return ValidateNote(a.Note)
}

// ValidateNote refuses a note that is too long to carry in every prompt.
func ValidateNote(note string) error {
	if Clip(note, MaxNoteLength) != note {
		return fmt.Errorf("the note is longer than the limit of %d characters", MaxNoteLength)
	}
	return nil
}

// DecodeAnswer reads and validates the payload of "approval".
func DecodeAnswer(data []byte) (Answer, error) {
	var answer Answer
	if err := json.Unmarshal(data, &answer); err != nil {
		return Answer{}, fmt.Errorf(`an answer must be {"id", "decision", "by", "note"}: %w`, err)
	}
	answer.By = Clip(answer.By, 200)
	return answer, answer.Validate()
}

// Override is the payload of the signal and the Update "persistence".
type Override struct {
	Profile policy.Profile `json:"profile"`
	By      string         `json:"by,omitempty"`
}

// DecodeOverride reads the payload of "persistence": an Override, or just a profile's name.
func DecodeOverride(data []byte) (Override, error) {
	var override Override
	err := json.Unmarshal(data, &override)
	if strings.HasPrefix(strings.TrimSpace(string(data)), `"`) {
		err = json.Unmarshal(data, &override.Profile)
	}
	if err == nil && override.Profile == "" {
		err = errors.New("it names no profile")
	}
	if err != nil {
		return Override{}, fmt.Errorf(`an override must be a profile's name or {"profile", "by"}: %w`, err)
	}
	override.By = Clip(override.By, 200)
	return override, nil
}
