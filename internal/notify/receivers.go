package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"dogged/internal/config"
	"dogged/internal/ledger"
	"dogged/internal/task"
)

// Receiver is one way of taking notifications.
type Receiver struct {
	// Name is its key under `notify` in the config.
	Name    string
	address func(config.Notify) string
	send    func(context.Context, parcel) error
}

// The receivers.
var (
	Command = Receiver{Name: "command", address: func(n config.Notify) string { return n.Command }, send: runCommand}
	Webhook = Receiver{Name: "webhook", address: func(n config.Notify) string { return n.Webhook }, send: post}
)

// parcel is a notification with the command or URL that is to get it.
type parcel struct {
	ledger.Delivery
	address string
	// root is the user's checkout.
	root string
}

func runCommand(ctx context.Context, p parcel) error {
	var stderr complaint
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", p.address)
	cmd.Dir, cmd.Stdin, cmd.Stderr = p.root, strings.NewReader(string(p.Payload)+"\n"), &stderr
	// In a group of its own, a timeout ends its children too, and Ctrl-C does not cut it short.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second // for a child that it left in the background, with its pipes
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if said := task.LastLine(string(stderr), 200); said != "" {
		return fmt.Errorf("%w: %s", err, said)
	}
	return err
}

// complaint keeps the start of a command's error output.
type complaint []byte

func (c *complaint) Write(data []byte) (int, error) {
	const most = 4096
	*c = append(*c, data[:min(len(data), most-len(*c))]...)
	return len(data), nil
}

// webhookClient follows no redirect: most would turn the POST into a GET, which passes for success.
var webhookClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// post keeps the URL, which is a secret, out of its errors. So it quotes nothing of the answer.
func post(ctx context.Context, p parcel) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.address, bytes.NewReader(p.Payload))
	if err != nil {
		return errors.New("its URL cannot be read")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", p.ID)
	response, err := webhookClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return errors.New(strings.ReplaceAll(failed.Err.Error(), request.URL.Hostname(), "HOST"))
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
