package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"dogged/internal/export"
	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/testkit/rig"
)

// multiply fills the ledger with copies of a task that really ran, since running them all would
// take a quarter of an hour. `up` gives each unfinished copy a workflow.
func multiply(r *rig.Rig, original export.Detail, copies int) {
	l, err := ledger.Open(filepath.Join(r.Dir, ".dogged", "state", "ledger.db"))
	require.NoError(r.T, err)
	defer l.Close()
	progress, err := l.Progress(original.ID)
	require.NoError(r.T, err)
	for i := range copies {
		id, now := fmt.Sprint(original.ID, "-", i), time.Now()
		added := ledger.NewTask{Definition: original.Definition, ContentHash: id, Profile: original.Profile}
		added.Spec.ID = id
		record := ledger.Record{
			TaskID: id, RunID: "copied", Now: now, State: original.State, Reason: original.Reason, Profile: original.Profile,
			Iterations: original.Iterations, Budget: original.Budget, Report: original.Report,
			Progress: bytes.ReplaceAll(progress, []byte(`"`+original.ID), []byte(`"`+id)),
		}
		for _, attempt := range original.Attempts {
			attempt.TaskID = id
			record.Attempts = append(record.Attempts, attempt)
		}
		if original.PendingApproval != nil {
			record.Pending = new(*original.PendingApproval)
			record.Pending.ID, record.Pending.TaskID = id+":1", id
		}
		require.NoError(r.T, l.Add([]ledger.NewTask{added}, now))
		require.NoError(r.T, l.Record(record))
		stored, err := l.Task(id)
		require.NoError(r.T, err)
		require.NoError(r.T, l.Exported(stored))
	}
}

func BenchmarkRead(b *testing.B) {
	for _, tasks := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(tasks, "-tasks"), func(b *testing.B) {
			r := newRig(b, 10, "")
			r.Must("run", "Count", "--id", "done", "--check", checkCount(10))
			multiply(r, r.Show("done"), tasks-1)
			for name, args := range map[string][]string{"status": {"status"}, "status-json": {"status", "--json"}, "show": {"show", "done-500"}} {
				report(b, median(samples, func(int) time.Duration { return timed(func() { r.Must(args...) }) }), name)
			}

			r.Up()
			request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, r.Status().Host.Dashboard, nil)
			require.NoError(b, err)
			request.Header.Set("Authorization", regexp.MustCompile(`Bearer \w+`).FindString(r.Must("env").Stdout))
			report(b, median(samples, func(int) time.Duration { return timed(func() { get(b, request) }) }), "dashboard")
		})
	}
}

func get(b *testing.B, request *http.Request) {
	response, err := http.DefaultClient.Do(request)
	require.NoError(b, err)
	defer response.Body.Close()
	_, err = new(bytes.Buffer).ReadFrom(response.Body)
	require.NoError(b, err)
	require.Equal(b, http.StatusOK, response.StatusCode)
}

// procNumber reads a number from one of Linux's files on a process.
func procNumber(b *testing.B, p *rig.Process, file string, pick func(string) string) float64 {
	content, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.Pid, file))
	require.NoError(b, err)
	n, err := strconv.ParseFloat(pick(string(content)), 64)
	require.NoError(b, err)
	return n
}

func megabytes(b *testing.B, p *rig.Process, field string) float64 {
	return procNumber(b, p, "status", func(status string) string {
		return regexp.MustCompile(field + `:\s*(\d+)`).FindStringSubmatch(status)[1]
	}) / 1024
}

// reportIdle reports the share of a core that `up` takes over half a minute, and its memory.
func reportIdle(b *testing.B, up *rig.Process) {
	const window, ticksPerSecond = 30 * time.Second, 100
	ticks := func() (sum float64) {
		for _, field := range []int{13, 14} { // utime and stime
			sum += procNumber(b, up, "stat", func(stat string) string { return strings.Fields(stat)[field] })
		}
		return sum
	}
	before := ticks()
	time.Sleep(window)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(ticks()-before)/ticksPerSecond/window.Seconds(), "%-of-a-core")
	b.ReportMetric(megabytes(b, up, "RssAnon"), "MB-anonymous")
}

func BenchmarkIdle(b *testing.B) {
	r := newRig(b, 10, "")
	up := r.Up()
	r.Must("run", "Count", "--check", checkCount(5))
	r.Must("dispatch")
	reportIdle(b, up)
}

func BenchmarkParked(b *testing.B) {
	const parked = 10_000
	r := newRig(b, 10, asksOnce)
	iteration := func(prefix string) time.Duration {
		return median(9, func(i int) time.Duration { return iterationTime(r, fmt.Sprint(prefix, i)) })
	}
	up := r.Up()
	report(b, iteration("before-"), "iteration-with-none")
	r.Expect(3, "run", "Count", "--id", "ask", "--check", checkCount(1))
	up.Interrupt()

	multiply(r, r.Show("ask"), parked-1)
	up = r.Up()
	temporal := dial(r)
	for open := int64(0); open < parked; time.Sleep(time.Second) {
		count, err := temporal.CountWorkflow(b.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: "DoggedState = 'blocked-approval'"})
		require.NoError(b, err)
		require.False(b, up.Ended())
		open = count.GetCount()
	}
	report(b, iteration("after-"), "iteration-with-parked")
	reportIdle(b, up)
	b.ReportMetric(megabytes(b, up, "VmHWM"), "MB-peak")

	up.Crash()
	report(b, timed(func() {
		r.Up()
		r.Must("approve", "ask")
		r.Await("ask", policy.Complete)
	}), "restart-and-resume")
}
