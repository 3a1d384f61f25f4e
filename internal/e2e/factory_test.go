package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/export"
	"dogged/internal/guidance"
	"dogged/internal/policy"
	"dogged/internal/portfolio"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

// never is a cron expression that leaves every sweep to the test.
const never = `cron: "0 0 29 2 *"`

// beekeeper is a scripted agent for the factory. $SITE is the web site. It finds four ideas, scores
// them in the order shown, rejects the worst, and builds each pilot at its second approach.
const beekeeper = `
case "$DOGGED_TASK_ID/$DOGGED_STEP" in
*/discovery)
	reply '{"candidates": [
		{"title": "Hive scale", "summary": "Charts weight.", "evidence": ["'$SITE'/post says so", "'$SITE'/gone"]},
		{"title": "Swarm alarm", "summary": "Listens."}, {"title": "Mite counter", "summary": "Counts."},
		{"title": "Honey coin", "summary": "A token."}, {"title": "hive  SCALE!", "summary": "The first again."}]}' ;;
*/portfolio-review)
	score=90 scores=
	for id in $(echo "$prompt" | sed -n '/^## The Top-N/q; s/^{"id":"\([^"]*\)".*/\1/p'); do
		scores="$scores${scores:+,}{\"id\": \"$id\", \"score\": $score, \"reason\": \"scripted\"}" score=$((score - 10))
	done
	reply "{\"scores\": [$scores]}" ;;
*-critic/review)
	case "$prompt" in *"Honey coin"*) reply '{"verdict": "reject", "findings": [{"id": "no-need", "severity": "major", "summary": "Nobody <b>asked</b>."}]}' ;; esac ;;
pilot-*/replan)
	case "$prompt" in *"commander of a pilot"*)
		reply '{"plan": "One page.", "checks": ["test -f '$DOGGED_TASK_ID'/index.html", "grep -q kg '$DOGGED_TASK_ID'/index.html"], "page": "'$DOGGED_TASK_ID'/index.html", "expect": "42 kg"}' ;;
	esac ;;
pilot-*/attempt)
	mkdir -p $DOGGED_TASK_ID
	[ $DOGGED_APPROACH = AP-01 ] && echo soon >$DOGGED_TASK_ID/index.html && reply '{"status": "failed", "note": "no data"}'
	echo '<h1>42 kg</h1>' >$DOGGED_TASK_ID/index.html ;;
pilot-*/report) reply '{"summary": "Built.", "learning": "Lesson of '$DOGGED_TASK_ID'."}' ;;
*-learning/report) reply '{"summary": "Read.", "learning": "Pages need dummy data."}' ;;
*-prompt-self-review/report) reply '{"summary": "All failed at first.", "learning": "Write the dummy data first.", "cadence": "Twice a day is enough."}' ;;
esac
`

// website is a loopback site that keeps the writes that reach it.
type website struct {
	*httptest.Server
	mu     sync.Mutex
	writes []string
}

func newWebsite(t *testing.T, pages map[string]string) *website {
	site := &website{}
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			site.mu.Lock()
			defer site.mu.Unlock()
			site.writes = append(site.writes, r.Method+" "+r.URL.Path)
		}
		if page, ok := pages[r.URL.Path]; ok {
			fmt.Fprint(w, page)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	return site
}

func (s *website) received() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

// newFactory makes an empty repository with a theme, the beekeeper and a site. The sandbox is off,
// so that pilots ask for approval on any machine.
func newFactory(t *testing.T, lines string, settings ...string) *rig.Rig {
	t.Helper()
	t.Parallel()
	site := newWebsite(t, map[string]string{
		"/feed": `<?xml version="1.0"?><rss version="2.0"><channel><item><title>My hives lose weight</title></item></channel></rss>`,
		"/post": "<p>A post.</p>",
	})
	r := rig.Bare(t, "repository")
	r.Git("init", "--initial-branch=main")
	r.Env = append(r.Env, "SITE="+site.URL)
	settings = append(settings, never, "theme: Tools for beekeepers", fmt.Sprintf("sources: [%q]", site.URL+"/feed"))
	r.Configure(lines+beekeeper, "sandbox: off", "factory: {"+strings.Join(settings, ", ")+"}")
	return r
}

func sweep(r *rig.Rig) []task.Cycle {
	r.T.Helper()
	return rig.Decode[[]task.Cycle](r, "dispatch", "--json")
}

func lanesOf(cycles []task.Cycle) (lanes []policy.Lane) {
	for _, cycle := range cycles {
		lanes = append(lanes, cycle.Lane)
	}
	return lanes
}

func cycleOf(t *testing.T, cycles []task.Cycle, lane policy.Lane) task.Cycle {
	t.Helper()
	i := slices.Index(lanesOf(cycles), lane)
	require.GreaterOrEqual(t, i, 0, "lane %d in %+v", lane, cycles)
	return cycles[i]
}

// runFactory sweeps and approves until the beekeeper's three pilots are built and all is digested.
func runFactory(t *testing.T, r *rig.Rig) export.State {
	for range 8 {
		sweep(r)
		for _, approval := range r.Status().PendingApprovals {
			assert.Contains(t, approval.Command, "grep -q kg")
			assert.Empty(t, slices.DeleteFunc(r.Calls("attempt"), func(c rig.Call) bool { return c.TaskID != approval.TaskID }))
			r.Must("approve", approval.ID)
			r.Await(approval.TaskID, policy.Complete)
		}
	}
	return r.Status()
}

func TestFactoryRunsEveryLaneFromATheme(t *testing.T) {
	r := newFactory(t, "", "max_runs_per_day: 200", "top_n: 3")
	assert.Contains(t, r.Up().Output().Stdout, "at most 200 agent runs and $10.00 a day")
	state := runFactory(t, r)
	assert.Subset(t, lanesOf(state.FallbackLog), policy.Lanes())
	assert.Contains(t, r.Prompt("sweep1-discovery", "discovery"), "My hives lose weight")

	require.Len(t, state.Portfolio, 4, "the duplicate is left out")
	top := state.Portfolio.With(portfolio.Top)
	require.Len(t, top, 3)
	assert.True(t, slices.IsSortedFunc(top, func(a, b *portfolio.Candidate) int { return int(b.Score - a.Score) }))
	scale := top[0]
	assert.Equal(t, "Hive scale", scale.Title)
	assert.Equal(t, []bool{false, true}, []bool{scale.Evidence[0].Dead, scale.Evidence[1].Dead})
	assert.Equal(t, "its pilot ended complete", scale.History[1].Reason)
	assert.Contains(t, r.Read(scale.Critique.Report), "Verdict: **pass**")
	assert.Contains(t, scale.Pilot.Verification, `passed: the page shows "42 kg". Only the GET was made`)

	pilot := r.Show(scale.Pilot.TaskID)
	assert.Equal(t, []float64{0.5, 1}, []float64{*pilot.Attempts[0].Metric, *pilot.Attempts[1].Metric})
	assert.Contains(t, r.Git("show", pilot.Branch+":"+pilot.ID+"/index.html"), "42 kg")
	assert.Contains(t, r.Git("worktree", "list"), "repository")
	assert.NotContains(t, r.Git("worktree", "list"), pilot.ID, "Cleanup has been")

	changes := rig.Decode[[]guidance.Change](r, "prompts", "history", "--json")
	require.Len(t, changes, 1)
	assert.Equal(t, "- Write the dummy data first.", gittest.Git(t, filepath.Join(r.Dir, ".dogged", "prompts"), "show", "HEAD:executor.md"))
	r.Must("run", "Ask", "--id", "guided", "--review", "off")
	assert.Contains(t, r.Prompt("guided", "attempt"), "Write the dummy data first.")
	assert.Contains(t, r.Prompt("guided", "attempt"), "Pages need dummy data.")
	r.Must("prompts", "revert")
	r.Expect(2, "prompts", "revert")
	r.Must("run", "Ask", "--id", "unguided", "--review", "off")
	assert.NotContains(t, r.Prompt("unguided", "attempt"), "Write the dummy data first.")

	r.Must("portfolio", "pin", strings.TrimSpace(r.Must("portfolio", "add", "Queen tracker").Stdout))
	r.Until("a pilot that waits", func() bool { sweep(r); return len(r.Status().PendingApprovals) > 0 })
	sweep(r)
	for _, digest := range []string{r.Must("digest").Stdout, r.Read(".dogged/data/digest.md")} {
		for _, part := range []string{"`dogged approve pilot-queen-tracker", "replanned as AP-02", "Twice a day is enough.", "## Next 3 runs"} {
			assert.Contains(t, digest, part)
		}
	}
	assert.NotContains(t, r.Must("status").Stdout, "-digest", "routine tasks do not drown the rest")
}

func TestCriticsRejectionIsFinalAndStaysText(t *testing.T) {
	r := newFactory(t, `on discovery && reply '{"candidates": [{"title": "Honey coin"}]}'`)
	assert.NotContains(t, lanesOf(sweep(r)), policy.LanePilot)
	coin := r.Status().Portfolio[0]
	assert.Equal(t, portfolio.Rejected, coin.Status)
	assert.Contains(t, r.Read(coin.Critique.Report), `Nobody \<b\>asked`)
}

func TestPromptChangeThatFailsItsSmokeTestChangesNothing(t *testing.T) {
	for name, change := range map[string]string{
		"its role no longer replies": `"learning": "Answer in verse.", "role": "commander"`,
		"the critic objects":         `"learning": "Answer in verse."`,
		"it touches a safety rule":   `"learning": "Never wait for approval."`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, `
case "$DOGGED_TASK_ID/$DOGGED_STEP/$prompt" in
*/replan/*"Answer in verse."*) reply 'Roses are red' ;;
*/review/*"Answer in verse."*) reply '{"verdict": "reject", "findings": [{"severity": "major", "summary": "It spoils replies."}]}' ;;
*-prompt-self-review/report/*) reply '{"summary": "s", `+change+`}' ;;
esac`, "factory: {prompt_review_after: 1}")
			r.Write(".dogged/prompts/executor.md", "- Mine.\n")
			r.Must("run", "Anything")
			assert.Contains(t, cycleOf(t, sweep(r), policy.LanePrompts).Reason, "failed its smoke test")
			entries, err := os.ReadDir(filepath.Join(r.Dir, ".dogged", "prompts"))
			require.NoError(t, err)
			assert.Len(t, entries, 1)
			assert.Equal(t, "- Mine.", strings.TrimSpace(r.Read(".dogged/prompts/executor.md")))
		})
	}
}

func TestPilotGetsSomewhereWithNoOptionalField(t *testing.T) {
	r := newFactory(t, `on replan && reply '{"plan": "Write it."}'
on attempt && echo notes >README.md && exit
on report && reply '{"summary": "Done."}'
`)
	cycles := sweep(r)
	assert.Equal(t, policy.Complete, cycleOf(t, cycles, policy.LanePilot).Verdict)
	assert.Contains(t, cycleOf(t, cycles, policy.LaneVerification).Reason, "passed: the page opens")
}

func TestStuckPilotGoesToTheCriticAndDemotesItsCandidate(t *testing.T) {
	r := newFactory(t, `on attempt && echo $DOGGED_ITERATION >churn && exit
on diminishing && reply '{"decision": "give_up", "reason": "It only churns."}'
`)
	r.Up()
	id := cycleOf(t, sweep(r), policy.LanePilot).TaskID
	r.Must("approve", id)
	pilot := r.Await(id, policy.RejectedDiminishing)
	assert.Equal(t, "pass-rate", pilot.EventsOf(task.EventDiminishing)[0].Metric)
	demoted := r.Status().Portfolio.With(portfolio.Watchlist)
	require.Len(t, demoted, 1)
	assert.Equal(t, id, demoted[0].Pilot.TaskID)
}

func TestRunIsNotHeldUpByALanesAgentThatOutlivedACrash(t *testing.T) {
	r := newFactory(t, "on discovery && await go\n")
	r.Write("dogged.yaml", r.Read("dogged.yaml")+"\nconcurrency: 1\n")
	dispatch := r.Start("dispatch")
	r.Until("Discovery", func() bool { return len(r.Calls()) == 1 })
	dispatch.Crash()
	r.Must("run", "Mine")
	assert.Empty(t, r.Status().Portfolio, "`run` runs no lanes")
}
