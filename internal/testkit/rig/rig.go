// Package rig drives the built binary as a user would: in a scratch repository, with a HOME and a
// PATH of its own, so that it finds no agent CLI or credential of this machine.
package rig

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dogged/internal/export"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/testkit/gittest"
)

// Patience bounds every wait. It is far more than anything takes, even on a loaded machine.
const Patience = 3 * time.Minute

// programs are those on the rig's PATH, as far as this machine has them.
var programs = strings.Fields(`sh bash git bwrap cat echo printf test true false sleep touch mkdir rmdir rm cp mv ln ls
	sed grep tr wc head tail cut sort seq date env expr mktemp dirname basename chmod kill setsid yes dd awk uname`)

// Rig is one scratch workspace.
type Rig struct {
	T testing.TB
	// Dir is the repository. Scratch is outside it, and is $SCRATCH to agents and checks.
	Dir, Scratch string
	// Env is the whole environment of each command.
	Env []string
}

// New makes a repository with one commit of the files, and no config.
func New(t testing.TB, files gittest.Files) *Rig {
	t.Helper()
	r := Bare(t, "repository")
	gittest.Init(t, r.Dir, files)
	return r
}

// Bare makes a rig whose Dir, with this name, is an empty folder.
func Bare(t testing.TB, name string) *Rig {
	t.Helper()
	// Not t.TempDir: its long names do not fit the socket paths that Chromium makes.
	root, err := os.MkdirTemp("", "rig")
	require.NoError(t, err)
	root, err = filepath.EvalSymlinks(root)
	require.NoError(t, err)
	r := &Rig{T: t, Dir: filepath.Join(root, name), Scratch: filepath.Join(root, "scratch")}
	home, bin, temp := filepath.Join(root, "home"), filepath.Join(root, "bin"), filepath.Join(root, "tmp")
	for _, dir := range []string{r.Dir, r.Scratch, home, bin, temp} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	r.Env = []string{"HOME=" + home, "PATH=" + bin, "TMPDIR=" + temp, "SCRATCH=" + r.Scratch, "GIT_CONFIG_NOSYSTEM=1", "LANG=C.UTF-8"}
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			r.Install(program, path)
		}
	}
	r.Install("dogged", Binary())
	t.Cleanup(func() {
		if log, _ := os.ReadFile(filepath.Join(r.Dir, ".dogged", "dogged.log")); t.Failed() && len(log) > 0 {
			t.Logf("dogged.log:\n%s", log[max(0, len(log)-4000):])
		}
		require.NoError(t, proc.Interrupt(filepath.Join(r.Dir, ".dogged", "artifacts")))
		require.NoError(t, os.RemoveAll(root))
	})
	return r
}

// Install puts a program on the rig's PATH.
func (r *Rig) Install(name, path string) {
	require.NoError(r.T, os.Symlink(path, filepath.Join(r.Scratch, "..", "bin", name)))
}

// Write writes a file in the repository.
func (r *Rig) Write(name, content string) { gittest.Write(r.T, r.Dir, gittest.Files{name: content}) }

// Read returns a file of the repository, such as ".dogged/artifacts/x/result.md".
func (r *Rig) Read(name string) string { return gittest.Read(r.T, r.Dir, name) }

// Git runs git in the repository.
func (r *Rig) Git(args ...string) string { return gittest.Git(r.T, r.Dir, args...) }

// WriteScratch writes a file in Scratch, and returns its path. One that starts with #! is executable.
func (r *Rig) WriteScratch(name, content string) string {
	gittest.Write(r.T, r.Scratch, gittest.Files{name: content})
	return filepath.Join(r.Scratch, name)
}

// Touched reports whether a file exists in Scratch.
func (r *Rig) Touched(name string) bool {
	_, err := os.Stat(filepath.Join(r.Scratch, name))
	return err == nil
}

// Touch makes an empty file in Scratch, for a scripted agent that waits for it.
func (r *Rig) Touch(name string) { r.WriteScratch(name, "") }

// Lines returns the lines of a file in Scratch, or none if it is missing.
func (r *Rig) Lines(name string) []string {
	data, _ := os.ReadFile(filepath.Join(r.Scratch, name))
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// Decode runs a command that must succeed, and decodes what it prints.
func Decode[T any](r *Rig, args ...string) T {
	r.T.Helper()
	var value T
	require.NoError(r.T, json.Unmarshal([]byte(r.Must(args...).Stdout), &value))
	return value
}

// Show returns `dogged show ID --json`.
func (r *Rig) Show(id string) export.Detail {
	r.T.Helper()
	return Decode[export.Detail](r, "show", id, "--json")
}

// Status returns `dogged status --json`.
func (r *Rig) Status() export.State {
	r.T.Helper()
	return Decode[export.State](r, "status", "--json")
}

// Until waits for a condition.
func (r *Rig) Until(what string, holds func() bool) {
	r.T.Helper()
	for began := time.Now(); !holds(); time.Sleep(min(10*time.Millisecond+time.Since(began)/10, 500*time.Millisecond)) {
		require.Less(r.T, time.Since(began), Patience, "waiting for %s", what)
	}
}

// Await waits for a task to be in a state, and fails at once if it ends in another.
func (r *Rig) Await(id string, state policy.State) (detail export.Detail) {
	r.T.Helper()
	r.Until("task "+id+" to be "+string(state), func() bool {
		result := r.Run("show", id, "--json")
		if result.Code != 0 { // started from Temporal, and not yet in the ledger
			return false
		}
		detail = export.Detail{}
		require.NoError(r.T, json.Unmarshal([]byte(result.Stdout), &detail))
		if detail.Phase == policy.Ended {
			require.Equal(r.T, state, detail.State, detail.Reason)
			r.Run("wait", id) // for its files
		}
		return detail.State == state
	})
	return detail
}
