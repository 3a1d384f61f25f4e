package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

// farm is a home that runs no agents, on an outside Temporal service, with a git remote. Another
// workspace's embedded server stands in for the service; package cluster uses a real one.
type farm struct {
	*rig.Rig
	remote string
}

func newFarm(t *testing.T, lines string) farm {
	service := rig.New(t, gittest.Files{"README": ""})
	service.Up()
	exported := regexp.MustCompile(`='(.*)'`).FindAllStringSubmatch(service.Must("env").Stdout, -1)

	r := newRig(t, "")
	f := farm{Rig: r, remote: filepath.Join(r.Scratch, "remote.git")}
	r.Git("clone", "--bare", "--quiet", ".", f.remote)
	r.Env = append(r.Env, "TEMPORAL_GRPC_META_AUTHORIZATION="+exported[2][1])
	r.Configure(lines, fmt.Sprintf("temporal: {address: %q, namespace: farm}", exported[0][1]), fmt.Sprintf("remote: %q", f.remote), "concurrency: 1")
	up := r.Start("up", "--no-agents")
	r.Until("the home to be up", func() bool {
		require.False(t, up.Ended(), up.Output().Stderr)
		return strings.Contains(up.Output().Stdout, "Sandbox")
	})
	return f
}

// clone makes another machine's folder.
func (f farm) clone(name string) *rig.Rig {
	machine := *f.Rig
	machine.Dir = filepath.Join(filepath.Dir(f.Dir), name)
	machine.Env = append(slices.Clone(f.Env), "MACHINE="+name)
	f.Git("clone", "--quiet", f.remote, machine.Dir)
	machine.Write("dogged.yaml", f.Read("dogged.yaml"))
	return &machine
}

func TestWorkTravelsBetweenMachines(t *testing.T) {
	f := newFarm(t, `
		on attempt && [ "$DOGGED_ITERATION" = 1 ] && { cat unpushed >first; reply '{"status": "continue"}'; }
		on attempt && [ ! -e published ] && reply '{"status": "needs_approval", "approval": {"reason": "r", "command": "echo $MACHINE >>published"}}'
		on attempt && echo "$MACHINE" >done`)
	gittest.Commit(t, f.Dir, "A commit that the remote lacks", gittest.Files{"unpushed": "only at home\n"})
	f.Must("add", "travel", "--id=travel", checkDone)

	first := f.clone("first").Start("worker")
	f.Await("travel", policy.BlockedApproval)
	first.Interrupt()
	f.clone("second").Start("worker")
	f.Must("approve", "travel")
	detail := f.Await("travel", policy.Complete)

	assert.Equal(t, "only at home", f.Git("show", "dogged/travel:first"))
	assert.Equal(t, "second", f.Git("show", "dogged/travel:published"))
	assert.Equal(t, detail.Commit, f.Git("rev-parse", "dogged/travel"))
	assert.Equal(t, detail.Commit, gittest.Git(t, f.remote, "rev-parse", "dogged/travel"))
	assert.NotEqual(t, detail.Runs[0].Host, detail.Runs[len(detail.Runs)-1].Host)
	for _, run := range detail.Runs {
		assert.Contains(t, f.Read(filepath.Join(".dogged/artifacts/travel", run.Key, "prompt.md")), "## Goal", "evidence comes home")
	}
	f.Must("merge", "travel")
	assert.Equal(t, "second\n", f.Read("done"))

	refused := f.clone("stranger").Expect(2, "up")
	assert.Contains(t, refused.Stderr, "serves another workspace")
	assert.Contains(t, refused.Stderr, "temporal.namespace")
}

func TestTasksOutliveTheirTemporalData(t *testing.T) {
	r := newRig(t, `on attempt && [ ! -e asked ] && : >asked && reply '{"status": "needs_approval", "approval": {"reason": "r"}}'
		`+rig.Fixes)
	r.Expect(3, "run", "ask", "--id=ask", checkDone)
	require.Zero(t, r.Shell("rm .dogged/state/temporal.db*").Code)
	r.Up()
	r.Until("the task to have a workflow again", func() bool { return r.Run("approve", "ask").Code == 0 })
	assert.Equal(t, 1, r.Await("ask", policy.Complete).Iterations)
}
