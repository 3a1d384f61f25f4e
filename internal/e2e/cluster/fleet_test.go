//go:build integration

package cluster

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

const (
	namespace = "dogged"
	checkDone = "--check=test -f done"
)

// fleet is a workspace on a service, with a git remote. Its Rig is the home's.
type fleet struct {
	*rig.Rig
	service *service
	remote  string
}

// machine is a folder and a HOME of its own, in which Dogged runs.
type machine struct {
	*rig.Rig
	dogged *rig.Process
}

// newFleet starts only the service. The agent's lines can tell where they run by $MACHINE.
func newFleet(t testing.TB, lines string, slots int) *fleet {
	f := &fleet{service: newService(t), Rig: rig.New(t, gittest.Files{"README": "a scratch repository\n"})}
	f.remote = filepath.Join(f.Scratch, "remote.git")
	f.Env = append(f.Env, f.service.credentials()...)
	f.Configure(lines, fmt.Sprintf("temporal: {address: %q, namespace: %s}", f.service.address(frontendPort), namespace),
		"remote: origin", fmt.Sprintf("concurrency: %d", slots), "sandbox: required")
	gittest.Commit(t, f.Dir, "Configure Dogged", nil)
	f.Git("clone", "--quiet", "--bare", ".", f.remote)
	f.Git("remote", "add", "origin", f.remote)
	return f
}

// startHome starts a home that leaves all agent runs to workers.
func (f *fleet) startHome() *rig.Process { return serve(f.Rig, "up", "--no-agents") }

// clone sets up another machine. It shares only the scripted agent and that agent's $SCRATCH.
func (f *fleet) clone(name string) *rig.Rig {
	r := rig.Bare(f.T, name)
	r.Env = append(append(r.Env, f.service.credentials()...), "SCRATCH="+f.Scratch, "MACHINE="+name)
	r.Git("clone", "--quiet", f.remote, ".")
	return r
}

func (f *fleet) startWorker(name string) machine {
	r := f.clone(name)
	return machine{r, serve(r, "worker")}
}

// serve starts a command that runs until it is stopped, and returns when it is ready.
func serve(r *rig.Rig, args ...string) *rig.Process {
	p := r.Start(args...)
	showOnFailure(r.T, "dogged in "+filepath.Base(r.Dir), p)
	r.Until("dogged "+args[0]+" to be ready", func() bool {
		require.False(r.T, p.Ended(), "dogged %s ended", args[0])
		return strings.Contains(p.Output().Stdout, "Sandbox")
	})
	return p
}

// host is the worker's name in the ledger.
func (m machine) host() string {
	return regexp.MustCompile(`Working as ([^,]+),`).FindStringSubmatch(m.dogged.Output().Stdout)[1]
}

// add queues n tasks that are complete once the file "done" exists, and returns their ids.
func (f *fleet) add(prefix string, n int) []string {
	var list strings.Builder
	for i := range n {
		fmt.Fprintf(&list, "- {id: %s-%03d, goal: Do job %[1]s %[2]d, checks: [test -f done]}\n", prefix, i)
	}
	gittest.Write(f.T, f.Scratch, gittest.Files{"tasks.yaml": list.String()})
	return strings.Fields(f.Must("add", filepath.Join(f.Scratch, "tasks.yaml")).Stdout)
}

// complete waits for the tasks one at a time, so that no one wait outlasts the rig's patience.
func (f *fleet) complete(ids ...string) {
	f.T.Helper()
	for _, id := range ids {
		f.Must("wait", id)
	}
}

// awaitNotes waits until the agents have written n lines to a file in $SCRATCH.
func (f *fleet) awaitNotes(name string, n int) {
	f.T.Helper()
	f.Until("the agents to note "+name, func() bool { return len(f.Lines(name)) >= n })
}

func (f *fleet) remoteTip(id string) string {
	return gittest.Git(f.T, f.remote, "rev-parse", "dogged/"+id)
}

// audit checks that a task is complete after these verdicts, that the ledger, the home and the
// remote agree on its commit, and that each iteration's evidence is at home.
func (f *fleet) audit(id string, verdicts ...policy.Verdict) export.Detail {
	f.T.Helper()
	detail := f.Show(id)
	require.Equal(f.T, policy.Complete, detail.State, "%s: %s", id, detail.Reason)
	require.Len(f.T, detail.Attempts, len(verdicts), id)
	assert.Equal(f.T, len(verdicts), detail.Iterations, id)
	for i, attempt := range detail.Attempts {
		assert.Equal(f.T, verdicts[i], attempt.Verdict, id)
		assert.Equal(f.T, i+1, attempt.Iteration, id)
		assert.Contains(f.T, f.Read(filepath.Join(f.runFolder(attempt), proc.StdinFile)), detail.Goal)
	}
	assert.Equal(f.T, detail.Commit, f.Git("rev-parse", detail.Branch), id)
	assert.Equal(f.T, detail.Commit, f.remoteTip(id), id)
	assert.NotEmpty(f.T, f.Read(filepath.Join(".dogged", "artifacts", id, "result.md")))
	return detail
}

// runFolder returns the home's copy of the evidence of the one agent run that counted as an iteration.
func (f *fleet) runFolder(attempt task.Attempt) string {
	f.T.Helper()
	folders, err := fs.Glob(os.DirFS(f.Dir), attempt.EvidenceRef+"/agent-*")
	require.NoError(f.T, err)
	require.Len(f.T, folders, 1, attempt.EvidenceRef)
	return folders[0]
}
