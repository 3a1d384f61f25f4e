package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"dogged/internal/testkit/rig"
)

// adoptOrphans makes whatever a killed Dogged leaves behind a child of this process.
func adoptOrphans(t *testing.T) {
	require.NoError(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

// awaitNoOrphans waits until this process has no child. No command of the rig's may be running.
func awaitNoOrphans(r *rig.Rig) {
	r.Until("every process to end", func() bool {
		for {
			if pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); pid <= 0 {
				return errors.Is(err, unix.ECHILD)
			}
		}
	})
}

// keepReadingExports reads the exported files over and over, as a user's script might.
func keepReadingExports(t *testing.T, r *rig.Rig) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var reader sync.WaitGroup
	reader.Go(func() {
		for ctx.Err() == nil && exportsParse(t, filepath.Join(r.Dir, ".dogged", "data")) {
			time.Sleep(50 * time.Millisecond)
		}
	})
	stop = func() { cancel(); reader.Wait() }
	t.Cleanup(stop)
	return stop
}

func exportsParse(t *testing.T, dir string) bool {
	whole := true
	for _, pattern := range []string{"*.json", "*.jsonl", "attempts/*.jsonl"} {
		paths, _ := filepath.Glob(filepath.Join(dir, pattern)) // the patterns are sound
		for _, path := range paths {
			data, err := os.ReadFile(path)
			whole = assert.NoError(t, err) && whole
			if filepath.Ext(path) == ".json" {
				whole = assert.True(t, json.Valid(data), "%s: %s", path, data) && whole
				continue
			}
			for line := range bytes.Lines(data) {
				whole = assert.True(t, json.Valid(line), "%s: %s", path, line) && whole
			}
		}
	}
	return whole
}
