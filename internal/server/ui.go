package server

import (
	"crypto/tls"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/temporalio/ui-server/v2/server/api"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// maxUIReplyBytes is the stock UI server's limit.
const maxUIReplyBytes = 64 << 20

// UIOptions name the Temporal service that [UI] shows.
type UIOptions struct {
	// Address is the service's host and port.
	Address string
	// Namespace is the one that opens first.
	Namespace string
	// TLS is nil for a plain connection.
	TLS *tls.Config
	// Headers, such as Authorization, go with every call to the service.
	Headers map[string]string
}

// UI returns Temporal's web UI, to be served at the root of a port, and a
// function that closes its connection. The handler acts with the credentials
// in o for whoever reaches it, so it belongs behind login.Guard, which also
// does the work of the stock server's CSRF cookie.
func UI(o UIOptions) (handler http.Handler, stop func(), err error) {
	conn, err := dialForUI(o)
	if err != nil {
		return nil, nil, fmt.Errorf("connect the Temporal UI to %s: %w", o.Address, err)
	}
	stop = func() { _ = conn.Close() }
	routes, err := uiRoutes(conn, o.Namespace)
	if err != nil {
		stop()
		return nil, nil, fmt.Errorf("set up the Temporal UI: %w", err)
	}
	return withoutLogin(routes), stop, nil
}

func dialForUI(o UIOptions) (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	if o.TLS != nil {
		transport = credentials.NewTLS(o.TLS)
	}
	headers := fixedHeaders{"temporal-namespace": o.Namespace} // Temporal Cloud routes API keys by it
	maps.Copy(headers, o.Headers)
	return grpc.NewClient(o.Address,
		grpc.WithTransportCredentials(transport),
		grpc.WithPerRPCCredentials(headers),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxUIReplyBytes)))
}

// uiRoutes mounts the stock server's handlers. That server itself insists on a
// port of its own, and reads TLS settings only from files.
func uiRoutes(conn *grpc.ClientConn, namespace string) (http.Handler, error) {
	settings, err := config.NewConfigProviderWithRefresh(&config.Config{
		DefaultNamespace:     namespace,
		DisableNewsFetch:     true,
		BatchActionsDisabled: true, // they need the system worker service
	})
	if err != nil {
		return nil, err
	}
	bundles, err := ui.Assets()
	if err != nil {
		return nil, err
	}
	assets, err := fs.Sub(bundles, "local")
	if err != nil {
		return nil, err
	}

	router := echo.New()
	router.Logger.SetOutput(io.Discard)
	v1 := router.Group("/api/v1")
	v1.GET("/settings", api.GetSettings(settings))
	v1.GET("/ui-extensions", api.GetUIExtensions(settings, nil))
	v1.GET(api.WorkflowRawHistoryUrl, api.WorkflowRawHistoryHandler(workflowservice.NewWorkflowServiceClient(conn)))
	v1.Any("/*", api.TemporalAPIHandler(settings, nil, conn))
	route.SetRenderRoute(router, "/")
	return router, route.SetUIRoutes(router, "", assets, settings)
}

// withoutLogin drops Dogged's own credentials, which the UI would pass on to
// an outside service.
func withoutLogin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.Clone(r.Context())
		r.Header.Del("Authorization")
		r.Header.Del("Cookie")
		next.ServeHTTP(w, r)
	})
}
