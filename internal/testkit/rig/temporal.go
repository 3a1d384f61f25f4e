package rig

import (
	"log/slog"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// TemporalEnv returns a variable that `dogged env` prints.
func (r *Rig) TemporalEnv(name string) string {
	r.T.Helper()
	match := regexp.MustCompile(name + `='(.*)'`).FindStringSubmatch(r.Must("env").Stdout)
	require.NotNil(r.T, match, name)
	return match[1]
}

// Secret returns the secret of a workspace in which `dogged up` runs.
func (r *Rig) Secret() string {
	return strings.TrimPrefix(r.TemporalEnv("TEMPORAL_GRPC_META_AUTHORIZATION"), "Bearer ")
}

// Temporal connects to the embedded server of a running `dogged up`, with the secret.
func (r *Rig) Temporal() client.Client {
	r.T.Helper()
	c, err := client.Dial(client.Options{
		HostPort: r.TemporalEnv("TEMPORAL_ADDRESS"), Namespace: r.TemporalEnv("TEMPORAL_NAMESPACE"),
		Credentials: client.NewAPIKeyStaticCredentials(r.Secret()), ConnectionOptions: client.ConnectionOptions{TLSDisabled: true},
		Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	})
	require.NoError(r.T, err)
	r.T.Cleanup(c.Close)
	return c
}
