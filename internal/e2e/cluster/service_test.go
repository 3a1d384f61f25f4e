//go:build integration

package cluster

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

// The server's ports, counted from the frontend's as in temporal.yaml, and then the database's.
const (
	frontendPort = 0
	historyPort  = 1
	matchingPort = 2
	postgresPort = 8
)

// service is Temporal on PostgreSQL, set up by the files in examples/compose. Its Dir holds the secrets.
type service struct {
	*rig.Rig
	db        *postgres
	firstPort int
	server    *rig.Process
}

func newService(t testing.TB) *service {
	s := &service{Rig: rig.Bare(t, "secrets"), firstPort: freePorts(postgresPort + 1)}
	install(s.Rig, "openssl", "chown")
	s.Install("temporal-sql-tool", goTool(t, "go.temporal.io/server/cmd/tools/sql"))
	uid := strconv.Itoa(os.Getuid())
	s.Env = append(s.Env, "SECRETS="+s.Dir, "SERVER_UID="+uid, "CLIENT_UID="+uid,
		"SQL_HOST=127.0.0.1", "SQL_PORT="+strconv.Itoa(s.firstPort+postgresPort),
		"BIND_ON_IP=127.0.0.1", "FRONTEND_PORT="+strconv.Itoa(s.firstPort), "TEMPORAL_ALLOW_NO_AUTH=true",
		"TEMPORAL_SERVER_CONFIG_FILE_PATH="+source(t, "examples/compose/temporal.yaml"),
		"DYNAMIC_CONFIG_FILE_PATH="+source(t, "internal/server/tuning.yaml"))
	s.job("secrets.sh")
	s.db = newPostgres(t, s.firstPort+postgresPort, strings.TrimSpace(s.Read("database/password")))
	s.start()
	return s
}

func (s *service) job(script string) {
	succeed(s.T, s.Spawn("/bin/sh", source(s.T, "examples/compose/"+script)))
}

// start runs both jobs first, as each `docker compose up` does.
func (s *service) start() {
	s.job("secrets.sh")
	s.job("schema.sh")
	s.server = s.Spawn(goTool(s.T, "go.temporal.io/server/cmd/server"), "start")
	showOnFailure(s.T, "Temporal", s.server)
	s.Until("Temporal to be ready", func() bool {
		require.False(s.T, s.server.Ended(), "Temporal ended")
		return s.temporal("operator", "cluster", "health").Code == 0
	})
}

func (s *service) address(port int) string { return fmt.Sprintf("127.0.0.1:%d", s.firstPort+port) }

// credentials are the settings that Compose gives Dogged.
func (s *service) credentials() []string {
	return []string{
		"TEMPORAL_TLS_CLIENT_CERT_PATH=" + filepath.Join(s.Dir, "client", "cert.pem"),
		"TEMPORAL_TLS_CLIENT_KEY_PATH=" + filepath.Join(s.Dir, "client", "key.pem"),
		"TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + filepath.Join(s.Dir, "client", "server.pem"),
	}
}

// temporal runs the temporal CLI with Dogged's credentials.
func (s *service) temporal(args ...string) rig.Result {
	settings := append(s.credentials(), "TEMPORAL_ADDRESS="+s.address(frontendPort), "TEMPORAL_NAMESPACE="+namespace)
	return s.Spawn("env", slices.Concat(settings, []string{condaTool(s.T, "temporal")}, args)...).Wait()
}

// freePorts returns the first of n free ports in a row. They lie below those that the kernel hands
// out, so they stay free across a restart, and they fit the smallint in which Temporal stores them.
func freePorts(n int) int {
	first := 20000 + rand.IntN(12000)
	for port := first; port < first+n; port++ {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil {
			return freePorts(n)
		}
		listener.Close()
	}
	return first
}
