package worker

import (
	"context"
	"sync"
	"time"

	"dogged/internal/notify"
)

// notify serves each receiver until the host stops, and then once more: `dogged run` stops its host
// as soon as its task rests.
func (s *steward) notify() {
	life := s.life
	announced, _ := s.AwaitHost(life) // a host that stops first has no dashboard to link to

	// To cut a notification short would be to send it twice, so sending outlasts the host for a while.
	ctx, cancel := context.WithCancel(context.WithoutCancel(life))
	defer cancel()
	context.AfterFunc(life, func() { time.AfterFunc(notify.Timeout, cancel) })

	var couriers sync.WaitGroup
	for _, receiver := range []notify.Receiver{notify.Command, notify.Webhook} {
		courier := &notify.Courier{
			Receiver: receiver, Workspace: s.Workspace, Ledger: s.Ledger, Config: s.Config, Dashboard: announced.Dashboard,
		}
		round := func(context.Context) error { return courier.Round(ctx, time.Now()) }
		couriers.Go(func() {
			doing := "notify the " + receiver.Name
			s.repeat(time.Second, nil, doing, round)
			s.report(doing, round(ctx))
		})
	}
	couriers.Wait()
}
