// Package temporaltest gives a test a real embedded Temporal server.
package temporaltest

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"dogged/internal/server"
)

// The secret and namespace of every test server.
const (
	Secret    = "test-secret"
	Namespace = "default"
)

// New starts a server with the given keyword search attributes, and returns a
// client of it. Both end with the test.
func New(t testing.TB, keywords ...string) client.Client {
	t.Helper()
	return Dial(t, Start(t, t.TempDir(), keywords...).Address())
}

// Start runs a server on dir until it is stopped or the test ends. Its errors
// go to the test's output.
func Start(t testing.TB, dir string, keywords ...string) *server.Server {
	t.Helper()
	s, err := server.Start(t.Context(), server.Options{
		Dir: dir, Secret: Secret, Namespace: Namespace, Keywords: keywords, Log: t.Output(),
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Stop()) })
	return s
}

// Dial returns a client of a test server, closed when the test ends.
func Dial(t testing.TB, address string) client.Client {
	t.Helper()
	c, err := client.DialContext(t.Context(), client.Options{
		HostPort:          address,
		Namespace:         Namespace,
		HeadersProvider:   bearer{},
		ConnectionOptions: client.ConnectionOptions{GrpcCompression: &client.GrpcCompressionNone{}},
		Logger:            log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

type bearer struct{}

func (bearer) GetHeaders(context.Context) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + Secret}, nil
}
