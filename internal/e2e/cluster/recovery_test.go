//go:build integration

package cluster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

// asksLeave is an agent whose task "parked" makes a checkpoint, and then needs an approval to finish.
const asksLeave = `
	on attempt && [ "$DOGGED_TASK_ID" = parked ] && {
		[ -e work ] || { echo kept >work; reply '{"status": "continue"}'; }
		[ -e done ] && reply '{}'
		reply '{"status": "needs_approval", "approval": {"reason": "to publish", "command": "echo once >>done"}}'
	}
`

func park(r *rig.Rig) {
	r.Must("add", "Publish", "--id=parked", checkDone)
	r.Await("parked", policy.BlockedApproval)
}

// finishParked checks that the task goes on from where it parked.
func finishParked(r *rig.Rig) {
	r.Must("approve", "parked")
	assert.Equal(r.T, 2, r.Await("parked", policy.Complete).Iterations)
	assert.Equal(r.T, "kept", r.Git("show", "dogged/parked:work"))
	assert.Equal(r.T, "once", r.Git("show", "dogged/parked:done"))
}

func TestNothingIsLostWhenPostgresAndTemporalRestart(t *testing.T) {
	f := newFleet(t, asksLeave+`
		on attempt && echo "$DOGGED_ITERATION" >>work
		on attempt && [ "$DOGGED_ITERATION" = 1 ] && reply '{"status": "continue"}'
		on attempt && { echo x >>"$SCRATCH/midway"; await go-on; touch done; echo x >>"$SCRATCH/finished"; }`, 2)
	f.startHome()
	f.startWorker("first")
	f.startWorker("second")
	park(f.Rig)
	ids := f.add("job", 12)
	f.awaitNotes("midway", 4)

	// Both die with tasks parked, queued and running, and the agents finish while they are away.
	f.service.db.crash()
	f.service.server.Crash()
	f.Touch("go-on")
	f.awaitNotes("finished", 4)
	f.service.db.start()
	f.service.start()

	// Then PostgreSQL alone, under a Temporal that is at work.
	f.awaitNotes("finished", 7)
	f.service.db.crash()
	f.service.db.start()

	f.complete(ids...)
	for _, id := range ids {
		detail := f.audit(id, policy.VerdictProgress, policy.VerdictComplete)
		assert.Equal(t, "1\n2", f.Git("show", detail.Branch+":work"))
	}
	finishParked(f.Rig)
}

// The next two tests take the steps of "Backup and restore" in docs/operations.md.

func TestAWorkspaceIsRestoredFromItsFolder(t *testing.T) {
	r := rig.New(t, gittest.Files{"README": "a scratch repository\n"})
	r.Configure(asksLeave)
	up := r.Up()
	park(r)
	up.Interrupt()

	restored := restoreElsewhere(r)
	restored.Up()
	finishParked(restored)
}

func TestAServiceIsRestoredFromItsDumps(t *testing.T) {
	f := newFleet(t, asksLeave, 1)
	up := f.Up()
	park(f.Rig)
	up.Interrupt()
	f.service.server.Interrupt()

	db := f.service.db
	for _, name := range []string{"temporal", "temporal_visibility"} {
		db.Write(name+".sql", succeed(t, db.spawn("pg_dump", "--create", "--clean", "--if-exists", name)))
	}
	db.crash()
	db.create()
	succeed(t, db.spawn("psql", "--dbname=postgres", "--set=ON_ERROR_STOP=1", "--file=temporal.sql", "--file=temporal_visibility.sql"))
	f.service.start()

	restored := restoreElsewhere(f.Rig)
	restored.Env = append(restored.Env, f.service.credentials()...)
	restored.Up()
	finishParked(restored)
}

// restoreElsewhere archives a repository, deletes it, and unpacks it on a machine with an empty HOME.
func restoreElsewhere(r *rig.Rig) *rig.Rig {
	archive := filepath.Join(r.Scratch, "backup.tar")
	succeed(r.T, r.Spawn("tar", "-cf", archive, "."))
	require.NoError(r.T, os.RemoveAll(r.Dir))
	restored := rig.Bare(r.T, "restored")
	succeed(r.T, restored.Spawn("tar", "-xf", archive))
	return restored
}
