package server

import (
	"context"
	"fmt"

	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/service/frontend"
	"go.temporal.io/server/service/history"
	"go.temporal.io/server/service/history/replication"
	"go.temporal.io/server/service/matching"
	"go.uber.org/fx"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
)

// service is one of Temporal's services.
type service struct {
	name    primitives.ServiceName
	modules fx.Option
	app     *fx.App
	grpc    *grpc.Server
}

func (s *Server) startServices(ctx context.Context, store *store, network *network) error {
	tuning, err := loadTuning()
	if err != nil {
		return err
	}
	services := []*service{
		{name: primitives.MatchingService, modules: matching.Module},
		{name: primitives.HistoryService, modules: fx.Options(
			history.QueueModule, history.Module, replication.Module, fx.Decorate(startEnginesLate))},
		{name: primitives.FrontendService, modules: fx.Options(frontend.Module, fx.Provide(gateBacklogs))},
	}
	// Wiring the services is most of the time that a start takes.
	var wiring errgroup.Group
	for _, service := range services {
		wiring.Go(func() error {
			service.app = fx.New(dependencies(service.name, store.clusterConfig(), tuning, network),
				service.modules, fx.Populate(&service.grpc))
			return service.app.Err()
		})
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

// stop cuts long polls off first; left alone, a service waits a second or two
// for them.
func (s *service) stop() error {
	s.grpc.Stop()
	return s.app.Stop(context.Background())
}
