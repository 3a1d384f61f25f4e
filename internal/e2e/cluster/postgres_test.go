//go:build integration

package cluster

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

// nobody runs PostgreSQL in place of root, whom it refuses.
const nobody = 65534

// postgres is a PostgreSQL server on loopback that asks for a password.
type postgres struct {
	*rig.Rig
	programs string
	server   *rig.Process
}

func newPostgres(t testing.TB, port int, password string) *postgres {
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	require.NotEmpty(t, installed, "PostgreSQL is missing: run `make tools`")
	db := &postgres{Rig: rig.Bare(t, "postgres"), programs: installed[len(installed)-1]}
	db.Env = append(db.Env, "PGDATA=data", "PGHOST=127.0.0.1", "PGPORT="+strconv.Itoa(port), "PGUSER=temporal", "PGPASSWORD="+password)
	db.Write("password", password)
	if os.Getuid() == 0 {
		require.NoError(t, os.Chmod(filepath.Dir(db.Dir), 0o711))
		require.NoError(t, os.Chown(db.Dir, nobody, nobody))
	}
	db.create()
	return db
}

func (db *postgres) spawn(program string, args ...string) *rig.Process {
	program = filepath.Join(db.programs, program)
	if os.Getuid() != 0 {
		return db.Spawn(program, args...)
	}
	id := strconv.Itoa(nobody)
	return db.Spawn("setpriv", append([]string{"--reuid", id, "--regid", id, "--clear-groups", program}, args...)...)
}

// create starts a server with no data, and the one database that the official image makes.
func (db *postgres) create() {
	require.NoError(db.T, os.RemoveAll(filepath.Join(db.Dir, "data")))
	succeed(db.T, db.spawn("initdb", "--username=temporal", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"))
	db.start()
	succeed(db.T, db.spawn("createdb", "temporal"))
}

func (db *postgres) start() {
	db.server = db.spawn("postgres", "--listen_addresses=127.0.0.1", "--unix_socket_directories=")
	db.T.Cleanup(db.crash)
	db.Until("PostgreSQL to be ready", func() bool {
		require.False(db.T, db.server.Ended(), db.server.Output().Stderr)
		return db.spawn("pg_isready").Wait().Code == 0
	})
}

// crash stops the server with no checkpoint, so that its next start has to recover. Unlike SIGKILL,
// it leaves no backend or shared memory behind.
func (db *postgres) crash() {
	_ = db.server.Signal(syscall.SIGQUIT) // it may have ended
	db.server.Wait()
}
