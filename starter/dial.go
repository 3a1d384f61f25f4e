package starter

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"maps"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"dogged/internal/workspace"
)

// Authorization returns the header that the workspace's ports ask for.
func (p *Project) Authorization() string { return "Bearer " + p.Workspace.Secret }

// Service is how to reach a workspace's Temporal service.
type Service struct {
	Address   string
	Namespace string
	// TLS is nil for a plain connection.
	TLS     *tls.Config
	Headers map[string]string

	options client.Options
}

// Service returns the embedded service of a host or, if it has none, the outside one of the config.
func (p *Project) Service(host workspace.Host) (Service, error) {
	settings := p.Config.Current().Temporal
	if host.Address != "" {
		s := Service{Address: host.Address, Namespace: settings.Namespace, Headers: map[string]string{"authorization": p.Authorization()}}
		s.options.HeadersProvider = headers(s.Headers)
		s.options.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{} // it is on loopback
		return s, nil
	}
	s := Service{Address: settings.Address, Namespace: settings.Namespace, Headers: map[string]string{}}
	profile, err := envconfig.LoadClientConfigProfile(envconfig.LoadClientConfigProfileOptions{})
	if err == nil {
		s.options, err = profile.ToClientOptions(envconfig.ToClientOptionsRequest{})
	}
	if err != nil {
		return s, InputError{fmt.Errorf("read the TEMPORAL_* settings: %w", err)}
	}
	s.TLS = s.options.ConnectionOptions.TLS
	maps.Copy(s.Headers, profile.GRPCMeta)
	if profile.APIKey != "" {
		s.Headers["authorization"] = "Bearer " + profile.APIKey
	}
	return s, nil
}

// Dial connects. The identity is what Temporal's tools show as the worker or the sender; it may be
// empty. The caller closes the client.
func (s Service) Dial(ctx context.Context, identity string, logger *slog.Logger) (client.Client, error) {
	options := s.options
	options.HostPort, options.Namespace = s.Address, s.Namespace
	options.Identity, options.Logger = identity, log.NewStructuredLogger(logger)
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connect to Temporal at %s: %w", s.Address, err)
	}
	return c, nil
}

// Dial connects to the Temporal service that a host uses. The caller closes the Client.
func (p *Project) Dial(ctx context.Context, host workspace.Host, logger *slog.Logger) (*Starter, error) {
	service, err := p.Service(host)
	if err != nil {
		return nil, err
	}
	c, err := service.Dial(ctx, "", logger)
	return &Starter{Project: p, Client: c}, err
}

type headers map[string]string

func (h headers) GetHeaders(context.Context) (map[string]string, error) { return h, nil }
