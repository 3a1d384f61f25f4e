package cli

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"dogged/internal/dashboard"
	"dogged/internal/login"
	"dogged/internal/workspace"
	"dogged/starter"
	"dogged/worker"
)

func (a *app) upCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run the queue and the web pages until stopped",
		Long: "Run the Temporal server, the workers and the web pages, and work through the queue.\n" +
			"Ctrl-C stops the agents. The next start takes up every task where it was.\n" +
			"If it is running already, this prints its login links and exits 1.",
		Example: "  dogged up",
		Args:    cobra.NoArgs,
		RunE:    a.withProject(a.up),
	}
	cmd.Flags().BoolVar(&a.noAgents, "no-agents", false, "leave the tasks' agent runs to workers on other machines")
	return cmd
}

func (a *app) up(ctx context.Context, project *starter.Project, _ []string) error {
	host, err := worker.TakeOver(ctx, project, worker.Options{Console: a.console(), NoAgents: a.noAgents})
	if err != nil {
		if running := project.Workspace.Host(); running != nil && running.Dashboard != "" { // its links may have scrolled away
			a.out.table(loginLinks(*running, project.Workspace.Secret))
		}
		return err
	}
	defer host.Stop(worker.ErrShutdown)
	stopPages, err := servePages(ctx, host)
	if err != nil {
		return err
	}
	defer stopPages()
	if err := host.Announce(); err != nil {
		return err
	}
	a.out.line("%s %s", a.out.bold("Dogged is up in"), project.Workspace.Root)
	rows := append(loginLinks(host.Info, project.Workspace.Secret), []styled{"Temporal", plain(host.Service.Address + `, after: eval "$(dogged env)"`)})
	a.out.table(append(rows, a.settings(project.Config.Current())...))
	<-ctx.Done()
	a.err.note("Stopping.")
	return nil
}

func loginLinks(host workspace.Host, secret string) [][]styled {
	return [][]styled{
		{"Dashboard", plain(login.Link(host.Dashboard, secret, "/"))},
		{"Temporal UI", plain(login.Link(host.TemporalUI, secret, "/"))},
	}
}

// servePages serves the Temporal UI and the dashboard, and notes their URLs in host.Info.
func servePages(ctx context.Context, host *worker.Host) (stop func(), err error) {
	ports, secret := host.Config.Current().Ports, host.Workspace.Secret
	ui, err := host.TemporalUI()
	if err != nil {
		return nil, err
	}
	uiServer, err := serve(ports.TemporalUI, secret, ui)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = uiServer.Close()
		}
	}()
	_, uiPort, _ := net.SplitHostPort(uiServer.Addr) // a listener's address has both
	pages, err := dashboard.New(ctx, host.Starter, dashboard.Options{TemporalUIPort: uiPort, By: person() + " (dashboard)"})
	if err != nil {
		return nil, err
	}
	server, err := serve(ports.Dashboard, secret, pages)
	if err != nil {
		pages.Close()
		return nil, err
	}
	host.Info.TemporalUI, host.Info.Dashboard = "http://"+uiServer.Addr, "http://"+server.Addr
	return func() {
		_, _ = server.Close(), uiServer.Close()
		pages.Close()
	}, nil
}

// serve serves a handler on loopback, to those who have logged in.
func serve(port int, secret string, handler http.Handler) (*http.Server, error) {
	listener, err := login.Listen(port)
	if err != nil {
		return nil, err
	}
	web := &http.Server{Addr: listener.Addr().String(), Handler: login.Guard(secret, handler), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = web.Serve(listener) }() // it returns when it is closed
	return web, nil
}
