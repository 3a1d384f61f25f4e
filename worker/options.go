package worker

import (
	"sync"
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"

	"dogged/activities"
)

// bookkeepingSlots is how many workflow tasks, and local activities, run at once.
const bookkeepingSlots = 32

// stopTimeout gives stopped agents time to die, and their activities time to say so.
const stopTimeout = 10 * time.Second

// cachedWorkflows bounds the memory of thousands of parked tasks. One that is not cached is replayed.
const cachedWorkflows = 500

// setUpProcess makes the settings that must come before the process's first worker.
var setUpProcess = sync.OnceFunc(func() {
	worker.SetStickyWorkflowCacheSize(cachedWorkflows)
	worker.SetBinaryChecksum("dogged") // or the SDK hashes the whole executable, for a quarter of a second
})

func workerOptions(concurrency int) (worker.Options, error) {
	setUpProcess()
	var fixed [3]worker.SlotSupplier
	for i := range fixed {
		var err error
		if fixed[i], err = worker.NewFixedSizeSlotSupplier(bookkeepingSlots); err != nil {
			return worker.Options{}, err
		}
	}
	agentSlots := newSlots(concurrency)
	tuner, err := worker.NewCompositeTuner(worker.CompositeTunerOptions{
		WorkflowSlotSupplier: fixed[0], LocalActivitySlotSupplier: fixed[1], NexusSlotSupplier: fixed[2],
		ActivitySlotSupplier: agentSlots,
	})
	return worker.Options{
		Tuner: tuner, Interceptors: []interceptor.WorkerInterceptor{agentSlots},
		// One poller takes tasks in the queue's order, and leaves the other free slots to eager starts.
		MaxConcurrentActivityTaskPollers: 1,
		MaxConcurrentWorkflowTaskPollers: 4,
		MaxHeartbeatThrottleInterval:     activities.HeartbeatInterval / 2,
		StickyScheduleToStartTimeout:     time.Second,
		WorkerStopTimeout:                stopTimeout,
		DeadlockDetectionTimeout:         5 * time.Second, // a busy laptop is not a deadlock
	}, err
}
