//go:build integration

package cluster

import (
	"fmt"
	"testing"

	"dogged/internal/testkit/rig"
)

// BenchmarkWorkers gives each worker one slot, and five tasks whose executor sleeps for 10 s. The
// time runs from `dogged add` until the last task is complete.
func BenchmarkWorkers(b *testing.B) {
	const tasksPerWorker = 5
	var alone float64
	for _, workers := range []int{1, 2, 4} {
		b.Run(fmt.Sprint(workers), func(b *testing.B) {
			f := newFleet(b, "on attempt && sleep 10\n"+rig.Fixes, 1)
			f.startHome()
			for i := range workers {
				f.startWorker(fmt.Sprint("worker", i))
			}
			rounds := 0
			for b.Loop() {
				rounds++
				f.complete(f.add(fmt.Sprint("round", rounds), tasksPerWorker*workers)...)
			}
			rate := float64(rounds*tasksPerWorker*workers) / b.Elapsed().Minutes()
			b.ReportMetric(rate, "tasks/min")
			if workers == 1 {
				alone = rate
			} else if alone > 0 {
				b.ReportMetric(rate/alone, "times-one-worker")
			}
		})
	}
}
