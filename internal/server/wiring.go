package server

import (
	otellog "go.opentelemetry.io/otel/log"
	lognoop "go.opentelemetry.io/otel/log/noop"
	"go.opentelemetry.io/otel/trace"
	"go.temporal.io/server/chasm"
	"go.temporal.io/server/client"
	"go.temporal.io/server/common"
	"go.temporal.io/server/common/archiver/provider"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	persistenceclient "go.temporal.io/server/common/persistence/client"
	"go.temporal.io/server/common/persistence/visibility"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/common/resolver"
	"go.temporal.io/server/common/resource"
	"go.temporal.io/server/common/rpc/auth"
	"go.temporal.io/server/common/rpc/encryption"
	"go.temporal.io/server/common/searchattribute"
	"go.temporal.io/server/common/telemetry"
	"go.temporal.io/server/service/history/tasks"
	"go.uber.org/fx"
	"google.golang.org/grpc"
)

// dependencies are what a service's own modules leave to their host.
//
// Temporal's package temporal supplies the same, but only with ports of its own
// choosing, and it links in the system worker: 400 packages, with clients for
// Kubernetes and three clouds, that every Dogged command would initialise.
func dependencies(name primitives.ServiceName, cfg *config.Config, tuning tuning, network *network) fx.Option {
	return fx.Options(
		fx.NopLogger,
		fx.Supply(name, cfg, cfg.Persistence, cfg.ClusterMetadata),
		fx.Provide(
			resource.DefaultSnTaggedLoggerProvider,
			persistenceclient.FactoryProvider,
			client.NewFactoryProvider,
			constant[resolver.ServiceResolver](resolver.NewNoopResolver()),
			constant[tasks.TaskCategoryRegistry](tasks.NewDefaultTaskCategoryRegistry()),
			constant[dynamicconfig.Client](tuning),
			constant[log.Logger](network.logger),
		),
		unusedExtensions,
		resource.DefaultOptions,
		chasm.Module,
		membership(),
		fx.Decorate(constant[common.RPCFactory](rpcFactory{network, name})),
	)
}

var unusedExtensions = fx.Provide(
	// The network turns away callers without the secret before these are asked.
	authorization.NewNoopAuthorizer,
	authorization.NewNoopClaimMapper,
	constant[authorization.JWTAudienceMapper](nil),
	constant[auth.TokenProvider](nil),
	constant[encryption.TLSConfigProvider](&encryption.FixedTLSConfigProvider{}),

	constant[metrics.Handler](metrics.NoopMetricsHandler),
	constant[metrics.ServerStatsHandler](nil),
	constant[trace.TracerProvider](telemetry.NoopTracerProvider),
	constant[telemetry.ServerStatsHandler](nil),
	constant[telemetry.ClientStatsHandler](nil),
	constant[otellog.Logger](lognoop.Logger{}),
	constant[resource.NamespaceLogger](nil),

	constant[persistenceclient.AbstractDataStoreFactory](nil),
	constant[visibility.VisibilityStoreFactory](nil),
	constant[provider.CustomHistoryArchiverFactory](nil),
	constant[provider.CustomVisibilityArchiverFactory](nil),
	constant[searchattribute.Mapper](nil),
	constant[[]grpc.StreamServerInterceptor](nil),
)

func constant[T any](value T) func() T { return func() T { return value } }

// membership is fixed, with one host for each service, so there is no gossip.
func membership() fx.Option {
	hosts := map[primitives.ServiceName]static.Hosts{}
	for _, name := range []primitives.ServiceName{
		primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
	} {
		hosts[name] = static.SingleLocalHost(nominalAddress(string(name)))
	}
	return static.MembershipModule(hosts)
}
