// Package server embeds a Temporal service on a SQLite file, and serves
// Temporal's web UI.
//
// The frontend's is the only port. The history and matching services are
// reached through memory, and the system worker service does not run.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"

	"dogged/internal/login"
)

// shardTimeout ends a start that cannot write, which Temporal would retry for ever.
const shardTimeout = 30 * time.Second

// ErrRunning means that another server holds the lock on the directory.
var ErrRunning = errors.New("this workspace's Temporal server is already running")

// Options configure [Start].
type Options struct {
	// Dir holds temporal.db. It is made if it is missing.
	Dir string
	// Secret is what callers must send, as "authorization: Bearer <secret>".
	Secret string
	// Port is the preferred port. A free one is used if it is taken or 0.
	Port int
	// Namespace is registered if it is new.
	Namespace string
	// Keywords are the keyword search attributes that the namespace must have.
	Keywords []string
	// Log receives the server's errors. Nil discards them.
	Log io.Writer
}

// Server is a running Temporal service.
type Server struct {
	address string

	mu      sync.Mutex
	closers []func() error // run in reverse by Stop
}

// Start runs the server and returns when a workflow can start. The context
// bounds only the start.
func Start(ctx context.Context, o Options) (*Server, error) {
	if o.Secret == "" || o.Namespace == "" {
		return nil, errors.New("start Temporal: a secret and a namespace are required")
	}
	s := &Server{}
	if err := s.start(ctx, o); err != nil {
		return nil, errors.Join(fmt.Errorf("start Temporal: %w", err), s.Stop())
	}
	return s, nil
}

// Address returns the loopback host and port for clients.
func (s *Server) Address() string { return s.address }

// Stop ends the server and frees its port, files and lock. Calls in flight are
// cut off; all that was acknowledged is on disk. A second Stop does nothing.
func (s *Server) Stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	s.closers = nil
	return err
}

func (s *Server) onStop(closer func() error) { s.closers = append(s.closers, closer) }

func (s *Server) start(ctx context.Context, o Options) error {
	lock, err := lockDir(o.Dir)
	if err != nil {
		return err
	}
	s.onStop(lock.Unlock)

	store, err := openStore(ctx, filepath.Join(o.Dir, "temporal.db"))
	if err != nil {
		return err
	}
	s.onStop(store.close)
	if err := store.ensureNamespace(ctx, o.Namespace, o.Keywords); err != nil {
		return fmt.Errorf("register namespace %q: %w", o.Namespace, err)
	}

	listener, err := login.Listen(o.Port)
	if err != nil {
		return err
	}
	s.address = listener.Addr().String()
	logger := newLogger(o.Log)
	network, err := newNetwork(listener, o.Secret, logger)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	s.onStop(network.close)

	if err := s.startServices(ctx, store, network); err != nil {
		return err
	}
	s.onStop(logger.mute)
	return awaitShard(ctx, network, o.Namespace)
}

// awaitShard looks up a workflow, which waits until history has its shard.
func awaitShard(ctx context.Context, network *network, namespace string) error {
	ctx, cancel := context.WithTimeout(ctx, shardTimeout)
	defer cancel()
	_, err := workflowservice.NewWorkflowServiceClient(network.frontend.conn).DescribeWorkflowExecution(ctx,
		&workflowservice.DescribeWorkflowExecutionRequest{
			Namespace: namespace,
			Execution: &common.WorkflowExecution{WorkflowId: "is the server ready?"},
		})
	if _, answered := errors.AsType[*serviceerror.NotFound](err); answered {
		return nil
	}
	return err
}

// lockDir takes a lock that ends with this process: Go opens files
// close-on-exec, so an agent that outlives it does not keep the lock.
func lockDir(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "temporal.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	if !locked {
		return nil, ErrRunning
	}
	return lock, nil
}
