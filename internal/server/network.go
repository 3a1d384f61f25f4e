package server

import (
	"context"
	"errors"
	"net"

	"go.temporal.io/server/common"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/resource"
	"go.temporal.io/server/common/rpc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
	"google.golang.org/grpc/test/bufconn"

	"dogged/internal/login"
)

const (
	pipeBytes = 256 << 10
	// A fixed window spares each call the pings that gRPC sizes one with.
	windowBytes = 4 << 20
	// Reused goroutines keep the deep stacks that Temporal's handlers need.
	streamWorkers = 32
)

// network joins the services: the frontend on a loopback port that demands the
// secret, the others on pipes in memory.
type network struct {
	secret                      string
	logger                      log.Logger
	frontend, history, matching endpoint
}

// endpoint is a service's listener, and the others' connection to it.
type endpoint struct {
	listener net.Listener
	conn     *grpc.ClientConn
}

func newNetwork(frontend net.Listener, secret string, logger log.Logger) (*network, error) {
	n := &network{secret: secret, logger: logger, frontend: endpoint{listener: frontend}}
	var errFrontend, errHistory, errMatching error
	n.frontend.conn, errFrontend = rpc.Dial(frontend.Addr().String(), nil, logger, metrics.NoopMetricsHandler,
		grpc.WithPerRPCCredentials(fixedHeaders{"authorization": "Bearer " + secret}))
	n.history, errHistory = newPipe(primitives.HistoryService, logger)
	n.matching, errMatching = newPipe(primitives.MatchingService, logger)
	return n, errors.Join(errFrontend, errHistory, errMatching)
}

func newPipe(name primitives.ServiceName, logger log.Logger) (endpoint, error) {
	pipe := bufconn.Listen(pipeBytes)
	options := resource.PerServiceDialOptionsProvider(logger)[name]
	options = append(options,
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }),
		grpc.WithStaticStreamWindowSize(windowBytes),
		grpc.WithStaticConnWindowSize(windowBytes))
	conn, err := rpc.Dial("passthrough:///"+string(name), nil, logger, metrics.NoopMetricsHandler, options...)
	return endpoint{pipe, conn}, err
}

// close drops errors, which say only that a service closed its end first.
func (n *network) close() error {
	for _, e := range []endpoint{n.frontend, n.history, n.matching} {
		_ = e.conn.Close()
		_ = e.listener.Close()
	}
	return nil
}

// requireSecret sees every call before its body is read, including the health
// checks and reflection that Temporal's own authorizer lets through.
func (n *network) requireSecret(ctx context.Context, call *tap.Info) (context.Context, error) {
	for _, value := range call.Header.Get("authorization") {
		if login.IsBearer(value, n.secret) {
			return ctx, nil
		}
	}
	return nil, status.Error(codes.Unauthenticated, `this workspace's secret is required: run eval "$(dogged env)"`)
}

// fixedHeaders are gRPC credentials that need no TLS.
type fixedHeaders map[string]string

func (h fixedHeaders) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return h, nil
}

func (fixedHeaders) RequireTransportSecurity() bool { return false }

// rpcFactory is the network as one service sees it.
type rpcFactory struct {
	*network
	service primitives.ServiceName
}

func (f rpcFactory) GetGRPCListener() net.Listener {
	switch f.service {
	case primitives.HistoryService:
		return f.history.listener
	case primitives.MatchingService:
		return f.matching.listener
	default:
		return f.frontend.listener
	}
}

func (f rpcFactory) GetFrontendGRPCServerOptions() ([]grpc.ServerOption, error) {
	options, err := f.GetInternodeGRPCServerOptions()
	return append(options, grpc.InTapHandle(f.requireSecret)), err
}

func (rpcFactory) GetInternodeGRPCServerOptions() ([]grpc.ServerOption, error) {
	return []grpc.ServerOption{
		grpc.NumStreamWorkers(streamWorkers),
		grpc.StaticStreamWindowSize(windowBytes),
		grpc.StaticConnWindowSize(windowBytes),
	}, nil
}

func (f rpcFactory) CreateHistoryGRPCConnection(string) *grpc.ClientConn  { return f.history.conn }
func (f rpcFactory) CreateMatchingGRPCConnection(string) *grpc.ClientConn { return f.matching.conn }
func (f rpcFactory) CreateLocalFrontendGRPCConnection() *grpc.ClientConn  { return f.frontend.conn }

// CreateRemoteFrontendGRPCConnection leads back here: there is no other cluster.
func (f rpcFactory) CreateRemoteFrontendGRPCConnection(string) *grpc.ClientConn {
	return f.frontend.conn
}

// CreateLocalFrontendHTTPClient leads nowhere: only Nexus uses the HTTP API,
// which is off.
func (rpcFactory) CreateLocalFrontendHTTPClient() (*common.FrontendHTTPClient, error) {
	return &common.FrontendHTTPClient{}, nil
}
