package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"
)

// linger is how long a slot is kept from the queue after an activity.
const linger = 300 * time.Millisecond

// slots are the `concurrency` places for agent runs. Between two of a task's activities its
// workflow needs a moment, in which the queue would hand the slot to a task that has not started.
// So a slot lingers, and an eager start may take it meanwhile.
type slots struct {
	interceptor.WorkerInterceptorBase
	free chan struct{}

	mu        sync.Mutex
	lingering []*time.Timer
	// vacated counts the activities, now ending, after which a slot need not linger.
	vacated int
}

// used marks the permit of a slot in which an activity ran.
type used struct{}

func newSlots(n int) *slots {
	s := &slots{free: make(chan struct{}, n)}
	for range n {
		s.free <- struct{}{}
	}
	return s
}

func (s *slots) ReserveSlot(ctx context.Context, _ worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	select {
	case <-s.free:
		return &worker.SlotPermit{}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *slots) TryReserveSlot(worker.SlotReservationInfo) *worker.SlotPermit {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Those before the first that stops have fired, and are free.
	stopped := slices.IndexFunc(s.lingering, (*time.Timer).Stop)
	if stopped >= 0 {
		s.lingering = s.lingering[stopped+1:]
		return &worker.SlotPermit{}
	}
	select {
	case <-s.free:
		return &worker.SlotPermit{}
	default:
		return nil
	}
}

func (s *slots) MarkSlotUsed(info worker.SlotMarkUsedInfo) { info.Permit().UserData = used{} }

func (s *slots) ReleaseSlot(info worker.SlotReleaseInfo) {
	release := func() { s.free <- struct{}{} }
	if info.Permit().UserData != (used{}) {
		release()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.vacated > 0 {
		s.vacated--
		release()
		return
	}
	// No more can linger than there are slots, so any older timer has fired.
	s.lingering = append(s.lingering[max(0, len(s.lingering)+1-cap(s.free)):], time.AfterFunc(linger, release))
}

func (s *slots) MaxSlots() int { return cap(s.free) }

// InterceptActivity lets the slots see each result, which a slot supplier is not told.
func (s *slots) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &resultWatcher{ActivityInboundInterceptorBase: interceptor.ActivityInboundInterceptorBase{Next: next}, slots: s}
}

type resultWatcher struct {
	interceptor.ActivityInboundInterceptorBase
	slots *slots
}

func (w *resultWatcher) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	result, err := w.Next.ExecuteActivity(ctx, in)
	if called, ok := result.(interface{ Vacates() bool }); ok && called.Vacates() {
		w.slots.mu.Lock()
		defer w.slots.mu.Unlock()
		w.slots.vacated++
	}
	return result, err
}
