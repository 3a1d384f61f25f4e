package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"dogged/internal/workspace"
	"dogged/starter"
)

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
	for {
		if err := p.hostIfNobodyDoes(ctx); err != nil {
			return err
		}
		if p.host != nil {
			return f(p.host.Starter, p.Mode)
		}
		if visited, err := p.visit(ctx, f); visited || err != nil {
			return err
		}
		select { // the host is starting or stopping
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(10 * time.Millisecond):
		}
	}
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
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if p.Project.Workspace.UpClaimed() {
			p.Leave(ErrHandover)
		}
		p.mu.Lock()
		err := p.hostIfNobodyDoes(ctx)
		p.mu.Unlock()
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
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
	for {
		host, err := Start(ctx, project, o)
		if err == nil {
			host.undo = append([]func(){func() { _ = claim.Close() }}, host.undo...)
			return host, nil
		}
		if !errors.Is(err, ErrHosted) || ctx.Err() != nil {
			return nil, errors.Join(err, claim.Close())
		}
		time.Sleep(10 * time.Millisecond)
	}
}
