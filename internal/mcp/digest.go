package mcp

import (
	"context"
	"time"

	"dogged/starter"
)

// mostApprovals bounds the one list that a digest does not bound itself.
const mostApprovals = 20

type digestInput struct {
	Hours int `json:"hours,omitempty" jsonschema:"How far back to look."`
}

type digested struct {
	Digest           string `json:"digest" jsonschema:"The digest, in Markdown."`
	PendingApprovals int    `json:"pending_approvals" jsonschema:"How many approvals wait. The digest may show only the oldest."`
	Notice           string `json:"notice,omitempty"`
}

func digest(_ context.Context, project *starter.Project, in digestInput) (digested, error) {
	d, err := project.Digest(time.Now().Add(-time.Duration(in.Hours) * time.Hour))
	if err != nil {
		return digested{}, err
	}
	out := digested{PendingApprovals: len(d.PendingApprovals), Notice: noticeOf(project)}
	d.PendingApprovals = d.PendingApprovals[:min(out.PendingApprovals, mostApprovals)]
	out.Digest, err = d.Markdown()
	return out, err
}
