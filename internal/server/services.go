package server

import (
	"context"
	"fmt"

	"go.temporal.io/server/common"
	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/service/frontend"
	"go.temporal.io/server/service/history"
	"go.temporal.io/server/service/history/replication"
	"go.temporal.io/server/service/matching"
	"go.temporal.io/server/temporal"
	"go.uber.org/fx"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
)

const clusterName = "dogged"

// service is one of Temporal's services, put together as package temporal
// does it, but on our network.
type service struct {
	name    primitives.ServiceName
	modules fx.Option
	app     *fx.App
	grpc    *grpc.Server
}

func (s *Server) startServices(ctx context.Context, store *store, network *network) error {
	shared, err := s.startCluster(store, network)
	if err != nil {
		return err
	}
	services := []*service{
		{name: primitives.MatchingService, modules: matching.Module},
		{name: primitives.HistoryService, modules: fx.Options(history.QueueModule, history.Module, replication.Module)},
		{name: primitives.FrontendService, modules: fx.Options(fx.Supply(shared.CustomFrontendInterceptors), frontend.Module)},
	}
	// Wiring the services is most of the time that a start takes.
	var wiring errgroup.Group
	for _, service := range services {
		wiring.Go(func() error { return service.wire(shared, network) })
	}
	if err := wiring.Wait(); err != nil {
		return err
	}
	for _, service := range services {
		// A start cut short would go on in the background, out of Stop's reach.
		if err := service.app.Start(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("%s service: %w", service.name, err)
		}
		s.onStop(service.stop)
	}
	return nil
}

// startCluster starts a Temporal server with no services. That prepares the
// cluster's records, and yields what the services share.
func (s *Server) startCluster(store *store, network *network) (shared temporal.ServiceProviderParamsCommon, err error) {
	tuning, err := loadTuning()
	if err != nil {
		return shared, err
	}
	cluster, err := temporal.NewServerFx(
		fx.Options(temporal.TopLevelModule, fx.Populate(&shared)),
		temporal.WithConfig(clusterConfig(store)),
		temporal.WithDynamicConfigClient(tuning),
		temporal.WithLogger(network.logger),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		// The network turns away callers without the secret before this is asked.
		temporal.WithAuthorizer(authorization.NewNoopAuthorizer()),
		temporal.WithClaimMapper(func(*config.Config) authorization.ClaimMapper { return authorization.NewNoopClaimMapper() }),
	)
	if err != nil {
		return shared, err
	}
	if err := cluster.Start(); err != nil {
		return shared, err
	}
	s.onStop(cluster.Stop)

	shared.StaticServiceHosts = map[primitives.ServiceName]static.Hosts{}
	for _, name := range temporal.DefaultServices {
		shared.StaticServiceHosts[primitives.ServiceName(name)] = static.SingleLocalHost(nominalAddress(name))
	}
	return shared, nil
}

func clusterConfig(store *store) *config.Config {
	const storeName = "sqlite"
	return &config.Config{
		Persistence: config.Persistence{
			DefaultStore:     storeName,
			VisibilityStore:  storeName,
			NumHistoryShards: 1,
			DataStores:       map[string]config.DataStore{storeName: {SQL: store.config}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: nominalAddress(clusterName)},
			},
		},
	}
}

// nominalAddress is stored and compared but never dialled, so nothing on disk
// depends on a port.
func nominalAddress(name string) string { return name + ".invalid:0" }

func (s *service) wire(shared temporal.ServiceProviderParamsCommon, network *network) error {
	s.app = fx.New(
		shared.GetCommonServiceOptions(s.name),
		s.modules,
		fx.Decorate(func() common.RPCFactory { return rpcFactory{network, s.name} }),
		fx.Populate(&s.grpc),
	)
	return s.app.Err()
}

// stop cuts long polls off first; left alone, a service waits a second or two
// for them.
func (s *service) stop() error {
	s.grpc.Stop()
	return s.app.Stop(context.Background())
}
