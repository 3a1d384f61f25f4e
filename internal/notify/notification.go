package notify

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// Kind says what a notification tells of.
type Kind string

// The kinds of notification.
const (
	TaskParked Kind = "task-parked"
	TaskEnded  Kind = "task-ended"
	AgentDown  Kind = "agent-down"
	Daily      Kind = "digest"
)

// Notification is the JSON that a receiver gets. Its names are public.
type Notification struct {
	// ID is the same in every try, and for both receivers.
	ID string `json:"id"`
	// Kind is not called "type", which chat hooks read for themselves.
	Kind      Kind      `json:"event"`
	TS        time.Time `json:"ts"`
	Workspace string    `json:"workspace"`
	// Text is the whole of it, for a Slack-style hook. The other fields are not escaped.
	Text string `json:"text"`
	// URL is the dashboard's page to act on. It logs nobody in.
	URL string `json:"url,omitempty"`
	// Next are the commands to act with.
	Next []string `json:"next"`

	TaskID   string              `json:"task_id,omitempty"`
	Title    string              `json:"title,omitempty"`
	State    policy.State        `json:"state,omitempty"`
	Reason   string              `json:"reason,omitempty"`
	Approval *task.Approval      `json:"approval,omitempty"`
	Agent    *ledger.AgentOutage `json:"agent,omitempty"`
	Digest   *Digest             `json:"digest,omitempty"`

	// key tells it from others of its kind, and page is the path of its URL.
	key, page string
	// lines are what Text says, not yet escaped.
	lines []string
}

func taskEnded(t ledger.Task, event ledger.NumberedEvent) Notification {
	return aboutTask(TaskEnded, t, event, t.ID)
}

// taskParked answers by the approval's id, so that a command copied late cannot approve a later
// request. It starts with `show`, since the text does not hold all that is asked for.
func taskParked(t ledger.Task, event ledger.NumberedEvent) Notification {
	n := aboutTask(TaskParked, t, event, event.ApprovalID)
	n.Next = append([]string{"dogged show " + t.ID}, n.Next...)
	return n
}

// aboutTask goes by the event, since the task may have moved on. Its commands name the target.
func aboutTask(kind Kind, t ledger.Task, event ledger.NumberedEvent, target string) Notification {
	_, reason, _ := strings.Cut(event.Message, ": ")
	n := Notification{
		Kind: kind, TS: event.TS, TaskID: t.ID, Title: t.Title, State: event.State, Reason: reason,
		key: fmt.Sprint(event.Seq), page: "/tasks/" + url.PathEscape(t.ID),
	}
	t.ID, t.State, t.Reason = target, n.State, n.Reason
	explanation := export.Explain(t)
	n.Next, n.lines = explanation.Next, []string{fmt.Sprintf("%s is %s: %s", n.TaskID, n.State, n.Title), explanation.Why}
	return n
}

func agentDown(o ledger.AgentOutage, now time.Time) Notification {
	return Notification{
		Kind: AgentDown, TS: now.UTC(), Agent: &o, Next: []string{"dogged status", "dogged doctor"},
		key: fmt.Sprintf("%s:%d", url.PathEscape(o.Agent), o.Since.Unix()), page: "/",
		lines: []string{
			fmt.Sprintf("The agent %s has been down since %s.", o.Agent, clock(o.Since, now)),
			fmt.Sprintf("%s: %s", o.Trigger, o.Cause),
		},
	}
}

func clock(t, now time.Time) string { return t.In(now.Location()).Format("Jan 2 15:04 MST") }

// text leaves only Dogged's own link and commands unescaped.
func (n Notification) text() string {
	var lines []string
	for _, line := range n.lines {
		lines = append(lines, inert(line))
	}
	lines[0] = fmt.Sprintf("[%s] %s", inert(filepath.Base(n.Workspace)), lines[0])
	if len(n.Next) > 0 {
		lines = append(lines, "Next: `"+strings.Join(n.Next, "`, `")+"`")
	}
	if n.URL != "" {
		lines = append(lines, n.URL)
	}
	return strings.Join(lines, "\n")
}

// gap is a space of no width. Chat services make a mention or a link of bare text, and have no
// escape for that.
const gap = "\u200b"

var (
	markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", "@", "@"+gap, "://", ":"+gap+"//", "](", "]"+gap+"(")
	domain = regexp.MustCompile(`\.(\pL)`)
)

// inert makes one short line of text, which can neither ping, nor link, nor pass for a command.
func inert(text string) string {
	line := task.Clip(task.Visible(strings.Join(strings.Fields(text), " ")), 400)
	return domain.ReplaceAllString(markup.Replace(line), "."+gap+"$1")
}
