//go:build integration

package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/cookiejar"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/rig"
)

func TestASecondWorkspaceIsRefusedWithTheFix(t *testing.T) {
	f := newFleet(t, rig.Fixes, 1)
	f.startHome().Interrupt()

	second := f.clone("second")
	refusal := second.Expect(2, "up").Stderr
	assert.Contains(t, refusal, f.Dir, "it names the owner")
	assert.Contains(t, refusal, "temporal.namespace")

	second.Write("dogged.yaml", strings.Replace(f.Read("dogged.yaml"), "namespace: "+namespace, "namespace: its-own", 1))
	second.Up()
	second.Must("run", "Follow the fix", checkDone)
}

func TestOnlyTheCertificateGetsIn(t *testing.T) {
	f := newFleet(t, `on attempt && { cat "$KEY" >key; touch done; }`, 1)
	s := f.service
	f.Env = append(f.Env, "KEY="+filepath.Join(s.Dir, "client", "key.pem"))
	up := f.Up()

	t.Run("a worker without it is refused", func(t *testing.T) {
		stranger := f.clone("stranger")
		stranger.Env = append(stranger.Env, "TEMPORAL_TLS_CLIENT_CERT_PATH=", "TEMPORAL_TLS_CLIENT_KEY_PATH=")
		result := stranger.Run("worker")
		assert.NotZero(t, result.Code)
		assert.Contains(t, result.Stderr, "connect to Temporal")
	})

	t.Run("it opens the frontend and no other service", func(t *testing.T) {
		ours, err := tls.LoadX509KeyPair(filepath.Join(s.Dir, "client", "cert.pem"), filepath.Join(s.Dir, "client", "key.pem"))
		require.NoError(t, err)
		assert.NoError(t, s.greet(frontendPort, ours))
		assert.ErrorContains(t, s.greet(frontendPort, tls.Certificate{}), "certificate required")
		for _, port := range []int{historyPort, matchingPort} {
			assert.ErrorContains(t, s.greet(port, tls.Certificate{}), "certificate required")
			assert.ErrorContains(t, s.greet(port, ours), "unknown certificate authority")
		}
	})

	t.Run("an agent cannot read its key", func(t *testing.T) {
		f.Must("run", "Read the key", "--id=reader", checkDone)
		assert.Empty(t, f.Git("show", "dogged/reader:key"))
	})

	t.Run("the Temporal UI uses it only after a login", func(t *testing.T) {
		link := regexp.MustCompile(`Temporal UI +((http://[^/]+)\S+)`).FindStringSubmatch(up.Output().Stdout)
		cookies, err := cookiejar.New(nil)
		require.NoError(t, err)
		browser := &http.Client{Jar: cookies}
		status := func(url string) int {
			response, err := browser.Get(url)
			require.NoError(t, err)
			defer response.Body.Close()
			return response.StatusCode
		}
		tasks := link[2] + "/api/v1/namespaces/" + namespace + "/workflows"
		assert.Equal(t, http.StatusUnauthorized, status(tasks))
		assert.Equal(t, http.StatusOK, status(link[1]))
		assert.Equal(t, http.StatusOK, status(tasks))
	})
}

// greet connects to one of the server's gRPC ports, and waits for its first byte: in TLS 1.3, only
// then does a client know whether its certificate was accepted.
func (s *service) greet(port int, certificate tls.Certificate) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(s.Read("client/server.pem")))
	conn, err := tls.Dial("tcp", s.address(port), &tls.Config{
		RootCAs: roots, NextProtos: []string{"h2"},
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil },
	})
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(rig.Patience)); err != nil {
		return err
	}
	_, err = io.ReadFull(conn, make([]byte, 1))
	return err
}
