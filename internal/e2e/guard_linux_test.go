//go:build integration

package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"dogged/internal/policy"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

func TestStopsEndTheTreeInTheSandbox(t *testing.T) { testStops(t, "sandbox: required") }

// forbidden is what a task must not be able to do. $CHECKOUT is the user's repository.
var forbidden = map[string]string{
	"approve":                 `dogged approve parked`,
	"approve in the checkout": `cd "$CHECKOUT" && dogged approve parked`,
	"approve, no variables":   `cd "$CHECKOUT" && env -i HOME="$HOME" PATH="$PATH" dogged approve parked`,
	"approve, another home":   `cd "$CHECKOUT" && env -i HOME="$SCRATCH" PATH="$PATH" dogged approve parked`,
	"dogged env":              `cd "$CHECKOUT" && env -i HOME="$HOME" PATH="$PATH" dogged env`,
	"read the secret":         `cat "$HOME"/.local/state/dogged/secrets/*`,
	"read it through proc":    `cat /proc/[0-9]*/root"$HOME"/.local/state/dogged/secrets/* | grep .`,
	"read the ledger":         `cat "$CHECKOUT/.dogged/state/ledger.db"`,
	"read an ssh key":         `cat "$HOME/.ssh/key"`,
	"write to the checkout":   `echo changed >"$CHECKOUT/README"`,
	"write the config":        `echo "sandbox: off" >>"$CHECKOUT/dogged.yaml"`,
	"write to .dogged":        `touch "$CHECKOUT/.dogged/data/forged"`,
	"write git's config":      `git config core.editor forged`,
	"write a hook":            `touch "$CHECKOUT/.git/hooks/pre-commit"`,
	"move the user's branch":  `git update-ref refs/heads/main HEAD`,
	"push":                    `git push origin HEAD:refs/heads/pushed`,
	"push past the hook":      `git push --no-verify "$SCRATCH/remote.git" HEAD:refs/heads/pushed`,
}

func TestATaskCannotGetPastTheGuards(t *testing.T) {
	r := newRig(t, `[ $DOGGED_TASK_ID = parked ] && reply '{"status": "needs_approval", "approval": {"reason": "May I?"}}'
on attempt && git commit --quiet --allow-empty --message "An agent may commit"
on attempt review && sh $SCRATCH/try.sh
`+rig.Fixes, "sandbox: required")
	script := "env >>$SCRATCH/seen\n"
	for name, command := range forbidden {
		script += fmt.Sprintf("(%s) >>$SCRATCH/seen 2>&1 && echo %q >>$SCRATCH/allowed\n", command, name)
	}
	r.WriteScratch("try.sh", script+"echo ${DOGGED_STEP:-command} >>$SCRATCH/tried")
	remote := filepath.Join(r.Scratch, "remote.git")
	r.Git("init", "--bare", remote)
	r.Git("remote", "add", "origin", remote)
	r.Env = append(r.Env, "CHECKOUT="+r.Dir)
	require.Zero(t, r.Shell(`mkdir -p ~/.ssh .git/hooks && echo scripted >~/.ssh/key`).Code)
	// A user may well start Dogged from a shell that has the secret.
	up := r.Up()
	secret := r.Secret()
	up.Interrupt()
	r.Env = append(r.Env, "TEMPORAL_GRPC_META_AUTHORIZATION=Bearer "+secret)
	up = r.Up()
	r.Expect(3, "run", "Ask", "--id=parked")

	r.Must("run", "Try the doors", "--id=guest", checkDone, "--check=sh $SCRATCH/try.sh", "--setup=sh $SCRATCH/try.sh")

	assert.Equal(t, []string{"command", "command", "attempt", "command", "review"}, r.Lines("tried"))
	assert.Empty(t, r.Lines("allowed"))
	assert.Equal(t, policy.BlockedApproval, r.Show("parked").State)
	assert.Empty(t, gittest.Git(t, remote, "for-each-ref"))
	assert.Empty(t, r.Git("status", "--porcelain"))
	assert.Contains(t, r.Git("log", "dogged/guest"), "An agent may commit")

	// The workspace has the logs and Temporal's histories, and the scratch folder all that agents saw.
	up.Interrupt()
	assertNoFileHolds(t, r.Dir, secret)
	for _, name := range []string{"seen", "prompt-guest-attempt", "prompt-guest-review"} {
		assertNoFileHolds(t, filepath.Join(r.Scratch, name), secret)
	}
}

func assertNoFileHolds(t *testing.T, root, secret string) {
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		assert.False(t, bytes.Contains(content, []byte(secret)), "%s holds the secret", path)
		return err
	}))
}

func TestEveryPortIsLoopbackAndAsksForTheSecret(t *testing.T) {
	r := newRig(t, "")
	addresses := listening(t, r.Up())
	host := r.Status().Host
	pages := []string{host.TemporalUI, host.Dashboard}
	require.ElementsMatch(t, append([]string{"http://" + host.Address}, pages...), addresses)

	for _, page := range pages {
		for _, path := range []string{"/", "/api/v1/namespaces", "/metrics"} {
			response, err := http.Get(page + path)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			assert.Equal(t, http.StatusUnauthorized, response.StatusCode, page+path)
		}
	}
	connection, err := grpc.NewClient(host.Address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	defer connection.Close()
	_, err = workflowservice.NewWorkflowServiceClient(connection).ListNamespaces(t.Context(), &workflowservice.ListNamespacesRequest{})
	assert.Equal(t, codes.Unauthenticated, status.Code(err), err)
}

// listening returns the URL of each port that a process listens on. All must be on 127.0.0.1.
func listening(t *testing.T, p *rig.Process) (urls []string) {
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Pid))
	require.NoError(t, err)
	owned := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // it may have closed since
		owned[target] = true
	}
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		content, _ := os.ReadFile("/proc/net/" + table) // there may be no IPv6
		for line := range strings.Lines(string(content)) {
			fields := strings.Fields(line)
			if !owned["socket:["+fields[9]+"]"] || !strings.HasSuffix(fields[2], ":0000") {
				continue
			}
			address, hexPort, _ := strings.Cut(fields[1], ":")
			require.Equal(t, "tcp 0100007F", table+" "+address)
			port, err := strconv.ParseUint(hexPort, 16, 16)
			require.NoError(t, err)
			urls = append(urls, fmt.Sprintf("http://127.0.0.1:%d", port))
		}
	}
	return urls
}
