package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"dogged/internal/proc/keeper"
)

const (
	maxIdle      = 16
	idleLifetime = time.Minute
	maxOutput    = 2 << 30
)

// Pool starts runs, and reuses keepers because starting one in a jail costs
// several times as much as a short run. It is safe for concurrent use.
type Pool struct {
	idleLifetime time.Duration
	maxOutput    int64

	mu     sync.Mutex
	idle   []*pooled // longest idle first
	closed bool
}

// pooled is a keeper that belongs to a Pool.
type pooled struct {
	conn   *keeper.Conn
	jail   string // its jailKey
	expiry *time.Timer
}

// NewPool returns a pool with no keepers yet.
func NewPool() *Pool {
	return &Pool{idleLifetime: idleLifetime, maxOutput: maxOutput}
}

// Close makes idle keepers exit. Busy ones finish their run first, on their own.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.dismiss(func(*pooled) bool { return true })
}

// Forget drops the idle keepers whose jail names a folder. Call it when a
// worktree is done with, or removed.
func (p *Pool) Forget(dir string) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	p.dismiss(func(k *pooled) bool { return strings.Contains(k.jail, "\x00"+dir+"\x00") })
}

// assign sends a job to an idle keeper in the same jail, or else to a new one.
func (p *Pool) assign(jail []string, job keeper.Job, files keeper.Files) (*pooled, error) {
	key := jailKey(jail)
	for {
		k := p.take(key)
		fresh := k == nil
		if fresh {
			conn, err := spawnKeeper(jail)
			if err != nil {
				return nil, err
			}
			k = &pooled{conn: conn, jail: key}
		}
		err := k.conn.Send(job, files)
		if err == nil {
			return k, nil
		}
		k.conn.Close()
		if fresh {
			return nil, fmt.Errorf("hand the run to its keeper: %w", err)
		}
	}
}

// jailKey identifies a jail by its arguments and by the files that they name.
// A mount does not follow a file that is replaced, so an old jail would no
// longer guard it.
func jailKey(jail []string) string {
	var key strings.Builder
	for i, arg := range jail {
		key.WriteString(arg + "\x00")
		if !filepath.IsAbs(arg) || i > 0 && arg == jail[i-1] {
			continue
		}
		if info, err := os.Stat(arg); err == nil {
			fmt.Fprintf(&key, "%d\x00", info.Sys().(*syscall.Stat_t).Ino)
		}
	}
	return key.String()
}

func (p *Pool) take(jail string) *pooled {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, k := range slices.Backward(p.idle) {
		if k.jail == jail {
			k.expiry.Stop()
			p.idle = slices.Delete(p.idle, i, i+1)
			return k
		}
	}
	return nil
}

// reclaim waits for a keeper to finish its run and keeps it for the next.
func (p *Pool) reclaim(k *pooled) {
	err := k.conn.AwaitIdle()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil || p.closed {
		k.conn.Close()
		return
	}
	if len(p.idle) == maxIdle {
		p.idle[0].retire()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	k.expiry = time.AfterFunc(p.idleLifetime, func() {
		p.dismiss(func(other *pooled) bool { return other == k })
	})
	p.idle = append(p.idle, k)
}

func (p *Pool) dismiss(matches func(*pooled) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(k *pooled) bool {
		if !matches(k) {
			return false
		}
		k.retire()
		return true
	})
}

func (k *pooled) retire() {
	k.expiry.Stop()
	k.conn.Close()
}
