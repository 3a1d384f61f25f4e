// Package bench times the built binary, with default settings and full durability. Each benchmark
// takes its own samples and reports their median, so run it with -benchtime 1x.
package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

// instantAgent is a scripted agent that uses only the shell's builtins, after a benchmark's own lines.
const instantAgent = `%s
case $DOGGED_STEP in
attempt) echo "$DOGGED_ITERATION" >count ;;
review) echo '{"verdict": "pass", "findings": []}' ;;
report) echo '{"summary": "Done."}' ;;
esac
`

// checkCount fails, differently each time, until iteration n.
func checkCount(n int) string {
	return fmt.Sprintf(`read n <count; echo "$n"; [ "$n" -ge %d ]`, n)
}

func agentEntry(r *rig.Rig, name, lines string) string {
	gittest.Write(r.T, r.Scratch, gittest.Files{name + ".sh": fmt.Sprintf(instantAgent, lines)})
	return fmt.Sprintf("  %s: {kind: command, command: [sh, %q]}\n", name, filepath.Join(r.Scratch, name+".sh"))
}

// newRig makes a workspace of about so many files, with one instant agent.
func newRig(b *testing.B, fileCount int, lines string, config ...string) *rig.Rig {
	files := gittest.Files{"count": "0\n", ".gitignore": "dogged.yaml\n"}
	for i := range fileCount {
		files[fmt.Sprintf("src/%03d/%d.txt", i/100, i)] = strconv.Itoa(i)
	}
	r := rig.New(b, files)
	r.Write("dogged.yaml", "agents:\n"+agentEntry(r, "instant", lines)+strings.Join(config, "\n")+"\n")
	return r
}

// stamp is an agent's line that notes the time in a file. It needs GNU date.
func stamp(file string) string { return `date +%s%N >>"$SCRATCH/` + file + `"` }

func stamps(r *rig.Rig, file string) []time.Time {
	var times []time.Time
	for _, line := range r.Lines(file) {
		nanoseconds, err := strconv.ParseInt(line, 10, 64)
		require.NoError(r.T, err)
		times = append(times, time.Unix(0, nanoseconds))
	}
	return times
}

func median(n int, sample func(i int) time.Duration) time.Duration {
	samples := make([]time.Duration, n)
	for i := range samples {
		samples[i] = sample(i)
	}
	slices.Sort(samples)
	return samples[n/2]
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

func report(b *testing.B, d time.Duration, unit string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(d)/float64(time.Millisecond), "ms/"+unit)
}

// writeTasks writes a file of tasks with one check each, and returns their ids.
func writeTasks(r *rig.Rig, prefix string, n int, check string) (path string, ids []string) {
	var tasks strings.Builder
	for i := range n {
		ids = append(ids, fmt.Sprintf("%s-%d", prefix, i))
		fmt.Fprintf(&tasks, "- {id: %s, goal: Task %d of %s, checks: [%q]}\n", ids[i], i, prefix, check)
	}
	gittest.Write(r.T, r.Scratch, gittest.Files{prefix + ".yaml": tasks.String()})
	return filepath.Join(r.Scratch, prefix+".yaml"), ids
}
