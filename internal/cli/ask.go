package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/workspace"
	"dogged/starter"
)

// askInPlace puts a parked task's approval to the person at the terminal.
func (r *foreground) askInPlace(ctx context.Context, id string) (answered bool, err error) {
	r.asking.Lock()
	defer r.asking.Unlock()
	approval, err := r.project.Ledger.PendingApproval(id)
	if err == nil {
		err = r.ask(ctx, approval)
	}
	switch {
	case errors.Is(err, io.EOF):
		return false, nil
	case errors.Is(err, ledger.ErrNotFound):
		r.err.note("\nIt no longer needs an answer here.")
		return true, nil
	default:
		return true, err
	}
}

// ask returns io.EOF if the person leaves the answer for later.
func (r *foreground) ask(ctx context.Context, approval task.Approval) error {
	discardTypedLines()
	r.err.heading("Task " + approval.TaskID + " needs your answer")
	printRequest(r.err, approval)
	answer, err := r.readAnswer(ctx, approval.ID)
	if err != nil {
		return err
	}
	return r.presence.Do(ctx, func(s *starter.Starter, _ workspace.Mode) error {
		_, err := s.Answer(ctx, answer)
		return err
	})
}

func (r *foreground) readAnswer(ctx context.Context, approvalID string) (task.Answer, error) {
	for {
		answer := task.Answer{ID: approvalID, By: person()}
		choice, err := r.readLine(ctx, approvalID, "[a]pprove, [r]eject, [m]odify, or decide [l]ater? ")
		switch strings.ToLower(choice) {
		case "a", "approve", "y", "yes":
			answer.Decision = policy.Approve
		case "r", "reject":
			answer.Decision = policy.Reject
		case "m", "modify":
			answer.Decision = policy.Modify
			answer.Note, err = r.readLine(ctx, approvalID, "What should it do instead? ")
		case "l", "later":
			err = io.EOF
		}
		if err != nil || answer.Validate() == nil {
			return answer, err
		}
	}
}

// readLine waits for a line for as long as the approval is pending.
func (r *foreground) readLine(ctx context.Context, approvalID, question string) (string, error) {
	fmt.Fprint(r.err, question)
	for !lineTyped(200 * time.Millisecond) {
		if _, err := r.project.Ledger.PendingApproval(approvalID); err != nil || ctx.Err() != nil {
			return "", errors.Join(err, ctx.Err())
		}
	}
	return typedLine()
}

// discardTypedLines keeps what was typed before a request was shown from answering it.
func discardTypedLines() {
	for lineTyped(0) {
		if _, err := typedLine(); err != nil {
			return
		}
	}
}

// lineTyped uses select because poll does not work on macOS's terminals.
func lineTyped(within time.Duration) bool {
	var stdin unix.FdSet
	stdin.Set(unix.Stdin)
	timeout := unix.NsecToTimeval(within.Nanoseconds())
	ready, _ := unix.Select(unix.Stdin+1, &stdin, nil, nil, &timeout) // a signal cuts the wait short
	return ready > 0
}

// typedLine relies on the terminal, which hands over one line, of at most 4 KiB, for each read.
func typedLine() (string, error) {
	line := make([]byte, 4<<10)
	n, err := os.Stdin.Read(line)
	return strings.TrimSpace(string(line[:n])), err
}
