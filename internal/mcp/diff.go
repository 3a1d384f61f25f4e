package mcp

import (
	"bytes"
	"context"
	"errors"
	"io"

	"dogged/internal/worktree"
	"dogged/starter"
)

// mostPatchBytes bounds one part of a patch.
const mostPatchBytes = 32 << 10

type diffInput struct {
	taskRef
	Stat   bool  `json:"stat,omitempty" jsonschema:"Return a line for each file, and no patch."`
	Offset int64 `json:"offset,omitempty" jsonschema:"The next_offset of the part before."`
}

type patch struct {
	Diff       string `json:"diff"`
	NextOffset int64  `json:"next_offset,omitempty" jsonschema:"Where the next part starts, if there is one."`
}

func diff(ctx context.Context, project *starter.Project, in diffInput) (patch, error) {
	t, err := project.Ledger.Task(in.ID)
	if err != nil {
		return patch{}, err
	}
	whole, sink := io.Pipe()
	defer whole.Close() // which stops git
	go func() { sink.CloseWithError(project.Repo.Diff(ctx, t.ID, sink, worktree.DiffOptions{Stat: in.Stat})) }()
	if _, err := io.CopyN(io.Discard, whole, in.Offset); err != nil && !errors.Is(err, io.EOF) {
		return patch{}, err
	}
	part, err := io.ReadAll(io.LimitReader(whole, mostPatchBytes+1))
	if len(part) <= mostPatchBytes {
		return patch{Diff: string(part)}, err
	}
	end := mostPatchBytes
	if lastNewline := bytes.LastIndexByte(part[:end], '\n'); lastNewline >= 0 {
		end = lastNewline + 1
	}
	return patch{Diff: string(part[:end]), NextOffset: in.Offset + int64(end)}, nil
}
