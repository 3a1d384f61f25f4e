//go:build integration

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

const checkout = "../.."

// runMake keeps this process's environment, for the sake of Go's caches.
func runMake(t *testing.T, dir string, args ...string) {
	t.Helper()
	output, err := exec.Command("make", append([]string{"-C", dir}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// assertDemoRuns runs a binary in a rig, which has neither Go nor the source.
func assertDemoRuns(r *rig.Rig, binary, version string) {
	assert.Contains(r.T, r.Spawn(binary, "--version").Wait().Stdout, version)
	demo := r.Spawn(binary, "demo").Wait()
	assert.Zero(r.T, demo.Code, demo.Stderr)
	assert.Contains(r.T, demo.Stdout, "dogged merge fix-slugify")
}

func TestDemoRunsFromAnArchive(t *testing.T) {
	t.Parallel()
	r := rig.Bare(t, "my downloads")
	runMake(t, checkout, "dist", "DIST="+r.Dir, "VERSION=v1.2.3", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)

	name := fmt.Sprintf("dogged-v1.2.3-%s-%s", runtime.GOOS, runtime.GOARCH)
	archive := name + ".tar.gz"
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(r.Read(archive))), archive), r.Read("SHA256SUMS"))
	output, err := exec.Command("tar", "-C", r.Dir, "-xzf", filepath.Join(r.Dir, archive)).CombinedOutput()
	require.NoError(t, err, "%s", output)
	for _, file := range []string{"CHANGELOG.md", "docs/operations.md", "examples/service/dogged.service"} {
		assert.FileExists(t, filepath.Join(r.Dir, name, file))
	}
	assertDemoRuns(r, filepath.Join(r.Dir, name, "dogged"), "v1.2.3")
}

// It installs the last commit, and so shows that the build needs no file that git lacks.
func TestDemoRunsFromAnInstalledClone(t *testing.T) {
	t.Parallel()
	r := rig.Bare(t, "staging area")
	clone := filepath.Join(r.Scratch, "clone")
	r.Git("clone", "--quiet", "file://"+gittest.Git(t, checkout, "rev-parse", "--show-toplevel"), clone)
	version := gittest.Git(t, clone, "describe", "--tags", "--always")
	runMake(t, clone, "install", "DESTDIR="+r.Dir, "PREFIX=/opt/dogged")
	require.NoError(t, os.RemoveAll(clone))

	assertDemoRuns(r, filepath.Join(r.Dir, "opt/dogged/bin/dogged"), version)
}
