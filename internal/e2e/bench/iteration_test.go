package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

// iterations is the most that the default profile allows.
const iterations = 20

// iterationTime runs a task and returns the mean time from one of its rows to the next.
func iterationTime(r *rig.Rig, id string) time.Duration {
	r.Must("run", "Count "+id, "--id", id, "--check", checkCount(iterations))
	rows := r.Show(id).Attempts
	require.Len(r.T, rows, iterations)
	return rows[iterations-1].TS.Sub(rows[0].TS) / (iterations - 1)
}

// bareTime returns the mean time of the same agent and check, and `git commit`, in a shell loop.
func bareTime(r *rig.Rig) time.Duration {
	r.Git("reset", "--quiet", "--hard")
	loop := fmt.Sprintf(`export DOGGED_STEP=attempt DOGGED_ITERATION=0
		while [ $((DOGGED_ITERATION += 1)) -le %d ]; do
			sh "$SCRATCH/instant.sh" </dev/null
			sh -c '%s'
			git add -A && git -c user.name=b -c user.email=b@localhost -c gc.auto=0 -c maintenance.auto=false commit -qm step || exit 1
		done`, iterations, checkCount(iterations))
	took := timed(func() { require.Zero(r.T, r.Shell(loop).Code) })
	r.Git("reset", "--quiet", "--hard", fmt.Sprint("HEAD~", iterations))
	return took / iterations
}

func BenchmarkIteration(b *testing.B) {
	for _, size := range []struct{ files, rounds int }{{10, 9}, {50_000, 3}} {
		b.Run(fmt.Sprint(size.files, "-files"), func(b *testing.B) {
			r := newRig(b, size.files, "")
			bare := make([]time.Duration, size.rounds)
			dogged := median(size.rounds, func(i int) time.Duration { // in turn, so that both meet the same machine
				bare[i] = bareTime(r)
				return iterationTime(r, fmt.Sprint("task-", i))
			})
			slices.Sort(bare)
			report(b, dogged, "iteration")
			report(b, bare[size.rounds/2], "bare-loop")
			b.ReportMetric(float64(dogged)/float64(bare[size.rounds/2]), "times-bare")
		})
	}
}

func BenchmarkThroughput(b *testing.B) {
	const tasks, each = 200, 5
	r := newRig(b, 10, "", "concurrency: 8")
	file, ids := writeTasks(r, "task", tasks, checkCount(each))
	r.Up()
	took := timed(func() {
		r.Must("add", file)
		r.Must(append([]string{"wait"}, ids...)...)
	})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tasks*each/took.Seconds(), "iterations/s")

	// If started tasks go first, few are ever under way together.
	var starts, ends []time.Time
	for _, id := range ids {
		detail := r.Show(id)
		starts, ends = append(starts, detail.Runs[0].Started), append(ends, detail.Ended)
	}
	most := 0
	for _, moment := range starts {
		underWay := 0
		for i := range starts {
			if !starts[i].After(moment) && ends[i].After(moment) {
				underWay++
			}
		}
		most = max(most, underWay)
	}
	b.ReportMetric(float64(most), "most-under-way")
}
