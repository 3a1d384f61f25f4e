package server_test

import (
	"runtime"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"dogged/internal/testkit/temporaltest"
)

// cpuTime is the process's, which other load on the machine hardly changes.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func report(b *testing.B, total time.Duration, unit string) {
	b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
}

// measure reports the wall and CPU time of work that does b.N operations.
func measure(b *testing.B, work func()) {
	b.ResetTimer()
	before := cpuTime(b)
	work()
	b.StopTimer()
	report(b, cpuTime(b)-before, "cpu-ms/op")
}

func workingClient(b *testing.B) client.Client {
	c := temporaltest.New(b)
	startWorker(b, c)
	finish(b, c, steps, 1)
	return c
}

func BenchmarkRestart(b *testing.B) {
	dir := b.TempDir()
	require.NoError(b, temporaltest.Start(b, dir).Stop())
	var ready, done, stop time.Duration
	measure(b, func() {
		for range b.N {
			began := time.Now()
			s := temporaltest.Start(b, dir)
			ready += time.Since(began)
			c := temporaltest.Dial(b, s.Address())
			w := startWorker(b, c)
			finish(b, c, steps, 1)
			done += time.Since(began)
			began = time.Now()
			w.Stop()
			require.NoError(b, s.Stop())
			stop += time.Since(began)
		}
	})
	report(b, ready, "ready-ms")
	report(b, done, "first-workflow-ms")
	report(b, stop, "stop-ms")
}

// BenchmarkRestartAfterKill includes the start of a process.
func BenchmarkRestartAfterKill(b *testing.B) {
	dir := b.TempDir()
	startChild(b, dir).kill()
	var done time.Duration
	for range b.N {
		began := time.Now()
		process := startChild(b, dir)
		c := temporaltest.Dial(b, process.address)
		w := startWorker(b, c)
		finish(b, c, steps, 1)
		done += time.Since(began)
		w.Stop()
		process.kill()
	}
	report(b, done, "first-workflow-ms")
}

func BenchmarkFirstStart(b *testing.B) {
	measure(b, func() {
		for range b.N {
			require.NoError(b, temporaltest.Start(b, b.TempDir()).Stop())
		}
	})
}

func BenchmarkActivityRoundTrip(b *testing.B) {
	c := workingClient(b)
	measure(b, func() { finish(b, c, steps, b.N) })
}

func BenchmarkActivitiesSideBySide(b *testing.B) {
	const each = 10
	c := workingClient(b)
	measure(b, func() {
		var runs []client.WorkflowRun
		for left := b.N; left > 0; left -= each {
			runs = append(runs, begin(b, c, "", steps, min(left, each)))
		}
		for _, run := range runs {
			require.NoError(b, run.Get(b.Context(), nil))
		}
	})
}

func BenchmarkWorkflowStart(b *testing.B) {
	c := temporaltest.New(b)
	measure(b, func() {
		for range b.N {
			begin(b, c, "", parked)
		}
	})
}

func BenchmarkTimerOf100ms(b *testing.B) {
	c := workingClient(b)
	measure(b, func() {
		for range b.N {
			finish(b, c, nap, 100*time.Millisecond)
		}
	})
}

// BenchmarkIdle parks b.N workflows, then watches the server and a worker rest.
func BenchmarkIdle(b *testing.B) {
	const rest = 10 * time.Second
	c := workingClient(b)
	for i := range b.N {
		begin(b, c, strconv.Itoa(i), parked)
	}
	finish(b, c, steps, 1)
	time.Sleep(rest) // for the queues' checkpoints and the workflow tasks' timers
	before := cpuTime(b)
	time.Sleep(rest)
	b.ReportMetric(100*float64(cpuTime(b)-before)/float64(rest), "idle-cpu-%")
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys-memory.HeapReleased)/1e6, "go-MB")
}
