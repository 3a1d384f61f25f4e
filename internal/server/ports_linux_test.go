package server_test

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFrontendIsTheOnlyPort(t *testing.T) {
	process := startChild(t, t.TempDir())
	const loopback = "0100007F"
	want := fmt.Sprintf("tcp %s:%04X", loopback, netip.MustParseAddrPort(process.address).Port())
	assert.Equal(t, []string{want}, openPorts(t, process.Process.Pid))
}

// openPorts lists a process's listening TCP sockets and unconnected UDP ones.
func openPorts(t *testing.T, pid int) (ports []string) {
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	require.NoError(t, err)
	owned := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // it may have closed since
		owned[target] = true
	}
	tables, err := filepath.Glob("/proc/net/[tu][cd]p*")
	require.NoError(t, err)
	for _, table := range tables {
		content, err := os.ReadFile(table)
		require.NoError(t, err)
		for line := range strings.Lines(string(content)) {
			fields := strings.Fields(line)
			local, remote, inode := fields[1], fields[2], fields[9]
			if owned["socket:["+inode+"]"] && strings.HasSuffix(remote, ":0000") {
				ports = append(ports, filepath.Base(table)+" "+local)
			}
		}
	}
	return ports
}
