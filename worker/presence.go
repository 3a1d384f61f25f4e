package worker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"dogged/internal/poll"
	"dogged/internal/workspace"
	"dogged/starter"
)

// hostPoll is how often a host that is starting or stopping is looked at.
const hostPoll = 10 * time.Millisecond

// Presence is a command's tie to the workspace's host. It is a guest of the host if there is one,
// and else becomes the host.
type Presence struct {
	Project *starter.Project
	Options

	mu   sync.Mutex
	host *Host
}

// Do calls f with a connection, and the mode of the host at its other end.
func (p *Presence) Do(ctx context.Context, f func(*starter.Starter, workspace.Mode) error) error {
	if err := p.Project.Init(); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return poll.Until(ctx, hostPoll, func() (bool, error) {
		if err := p.hostIfNobodyDoes(ctx); err != nil {
			return false, err
		}
		if p.host != nil {
			return true, f(p.host.Starter, p.Mode)
		}
		return p.visit(ctx, f)
	})
}

func (p *Presence) hostIfNobodyDoes(ctx context.Context) error {
	if p.host != nil || p.Project.Workspace.UpClaimed() {
		return nil
	}
	host, err := Start(ctx, p.Project, p.Options)
	if errors.Is(err, ErrHosted) {
		return nil
	}
	if err != nil {
		return err
	}
	p.host = host
	return host.Announce()
}

func (p *Presence) visit(ctx context.Context, f func(*starter.Starter, workspace.Mode) error) (visited bool, err error) {
	visit, err := p.Project.Workspace.Visit(ctx)
	if err != nil {
		return false, err
	}
	defer visit.Close()
	host := p.Project.Workspace.Host()
	if host == nil {
		return false, nil
	}
	s, err := p.Project.Dial(ctx, *host, slog.New(slog.DiscardHandler))
	if err != nil {
		if now := p.Project.Workspace.Host(); now == nil || *now != *host {
			return false, nil // that one has just died
		}
		return false, err
	}
	defer s.Client.Close()
	return true, f(s, host.Mode)
}

// Keep makes sure that the workspace has a host until ctx ends: it takes over from one that stops,
// and gives way to `dogged up`.
func (p *Presence) Keep(ctx context.Context) error {
	err := poll.Until(ctx, 100*time.Millisecond, func() (bool, error) {
		if p.Project.Workspace.UpClaimed() {
			p.Leave(ErrHandover)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		return false, p.hostIfNobodyDoes(ctx)
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // that is how keeping ends
	}
	return err
}

// Leave stops the host, if this process is it.
func (p *Presence) Leave(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.host != nil {
		p.host.Stop(cause)
		p.host = nil
	}
}

// TakeOver makes this process the workspace's `dogged up`, once any lesser host has given way.
func TakeOver(ctx context.Context, project *starter.Project, o Options) (*Host, error) {
	if err := project.Init(); err != nil {
		return nil, err
	}
	claim, err := project.Workspace.ClaimUp()
	if err != nil {
		return nil, err
	}
	if claim == nil {
		return nil, errors.New("`dogged up` is already running in this workspace")
	}
	o.Mode = workspace.ModeUp
	var host *Host
	err = poll.Until(ctx, hostPoll, func() (bool, error) {
		if host, err = Start(ctx, project, o); errors.Is(err, ErrHosted) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return nil, errors.Join(err, claim.Close())
	}
	host.undo = slices.Insert(host.undo, 0, func() { _ = claim.Close() })
	return host, nil
}
