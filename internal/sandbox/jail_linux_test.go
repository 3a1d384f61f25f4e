//go:build integration

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/proc"
)

// fixture is a made-up home with a checkout, two worktrees and some secrets.
type fixture struct {
	testing.TB
	pool   *proc.Pool
	home   string
	policy Policy
	runs   int
}

func newFixture(t testing.TB) *fixture {
	require.True(t, Probe().On, Probe().Detail)
	f := &fixture{TB: t, pool: proc.NewPool(), home: t.TempDir()}
	t.Cleanup(f.pool.Close)
	for _, name := range []string{
		"state/secrets/token", "state/secrets/shared/note", "dotfiles/ssh/key", ".netrc", ".config/gh/hosts.yml", ".claude/login", ".bashrc",
		"code/repo/main.go", "code/repo/.git/config", "code/repo/.git/objects/pack", "trees/mine/.git", "trees/other/file", ".cache/file",
	} {
		f.write(name)
	}
	require.NoError(t, os.Symlink("dotfiles/ssh", f.path(".ssh")))
	f.policy = Policy{
		Hidden:   append(Credentials(f.home), f.path("state/secrets"), f.path("missing")),
		ReadOnly: append(StartupFiles(f.home), f.path("trees/mine/.git"), f.path("code/repo"), f.path("trees"), f.path("state/secrets/shared")),
		Writable: []string{f.path("trees/mine"), f.path("code/repo/.git/objects"), f.path(".netrc")},
	}
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.home, name) }

// write puts a new file at name, replacing any old one.
func (f *fixture) write(name string) {
	require.NoError(f, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	require.NoError(f, os.WriteFile(f.path(name+".new"), []byte("content"), 0o600))
	require.NoError(f, os.Rename(f.path(name+".new"), f.path(name)))
}

func (f *fixture) spec(script string) proc.Spec {
	f.runs++
	return proc.Spec{
		Dir: f.path("code/repo/.dogged/" + strconv.Itoa(f.runs)), WorkDir: f.home, Jail: f.policy.Jail(), Timeout: time.Minute,
		Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin", "HOME=" + f.home}, MergeOutput: true,
	}
}

func (f *fixture) run(spec proc.Spec) (code int, output string) {
	exit, err := f.pool.Run(f.Context(), spec)
	require.NoError(f, err)
	require.Equal(f, proc.Exited, exit.Ending, exit.Detail)
	output, err = proc.Tail(filepath.Join(spec.Dir, proc.StdoutFile), 4096)
	require.NoError(f, err)
	return exit.Code, output
}

func (f *fixture) allows(scripts ...string) {
	f.Helper()
	for _, script := range scripts {
		code, output := f.run(f.spec(script))
		assert.Zero(f, code, "%s: %s", script, output)
	}
}

func (f *fixture) refuses(scripts ...string) {
	f.Helper()
	for _, script := range scripts {
		code, output := f.run(f.spec(script))
		assert.NotContains(f, []int{0, 127}, code, "%s: %s", script, output)
	}
}

func TestJailLeavesWorkAlone(t *testing.T) {
	newFixture(t).allows(
		"echo new >trees/mine/file", "echo new >code/repo/.git/objects/new", "echo new >.cache/file",
		"grep content code/repo/main.go", "grep content .claude/login", "grep content state/secrets/shared/note",
		"rm $(mktemp)", "echo >/dev/null", "echo >/dev/stdout", "ln .cache/file .config/link", "cat .netrc",
	)
}

func TestJailGuards(t *testing.T) {
	newFixture(t).refuses(
		"cat state/secrets/token", "cat .ssh/key", "cat dotfiles/ssh/key", "grep content .netrc", "cat .config/gh/hosts.yml",
		"touch state/secrets/new", "echo >code/repo/main.go", "echo >code/repo/.git/config", "touch code/repo/.dogged/new",
		"echo >trees/other/file", "echo >trees/mine/.git", "rm trees/mine/.git", "echo >.bashrc", "ln code/repo/main.go link",
		"mv code moved", "mv state moved", "mv .config moved", `mv "$HOME" "$HOME.moved"`,
		"umount state/secrets", "mount -o remount,bind,rw code/repo", "unshare -Urm umount state/secrets",
		"readlink /proc/1/fd/3", fmt.Sprintf("grep -a -- -test[.] /proc/%d/cmdline", os.Getpid()),
	)
}

func TestJailGuardsAReplacedFile(t *testing.T) {
	f := newFixture(t)
	f.refuses("echo >.bashrc")
	f.write(".bashrc")
	f.refuses("echo >.bashrc")
}

func TestJailedKeeperMayBeHidden(t *testing.T) {
	f := newFixture(t)
	self, err := os.Executable()
	require.NoError(t, err)
	f.policy.Hidden = append(f.policy.Hidden, self)
	f.allows("test ! -s " + self)
}

func TestJailIsReusedEmptyUntilForgotten(t *testing.T) {
	f := newFixture(t)
	f.allows("(setsid sleep 600 &); kill -9 1")
	code, processes := f.run(f.spec("echo /proc/[0-9]* $$"))
	require.Zero(t, code)
	assert.Regexp(t, `^/proc/1 /proc/\d+ \d+\n$`, processes)

	lastPID := func() int {
		_, output := f.run(f.spec("printf $$"))
		pid, err := strconv.Atoi(output)
		require.NoError(t, err)
		return pid
	}
	f.allows("for i in $(seq 100); do env true; done")
	assert.Greater(t, lastPID(), 100)
	f.pool.Forget(f.home)
	assert.Less(t, lastPID(), 100)
}

// TestJailAsANormalUser matters when the tests run as root, for whom bubblewrap works differently.
func TestJailAsANormalUser(t *testing.T) {
	const nobody = 65534
	dir, err := os.MkdirTemp("", "jail")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	require.NoError(t, os.Chmod(dir, 0o777))
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, exec.Command("install", "-m755", self, dir+"/test").Run())

	cmd := exec.Command(dir+"/test", "-test.run=^Test(Jail(Leaves|Guards|ed|Is)|Codex)")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + dir, "DOGGED_TEST_TOOLS=" + os.Getenv("DOGGED_TEST_TOOLS")}
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestCodexNestsItsOwnSandbox(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, os.Mkdir(f.path("bin"), 0o755))
	for _, name := range []string{"node", "bwrap"} {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, f.path("bin/"+name)))
	}
	spec := f.spec("")
	spec.WorkDir, spec.Env = f.path("trees/mine"), []string{"PATH=" + f.path("bin"), "HOME=" + f.home}
	spec.Jail = slices.Insert(spec.Jail, 1, "--unshare-net")
	spec.Argv = []string{
		filepath.Join(os.Getenv("DOGGED_TEST_TOOLS"), "npm/node_modules/.bin/codex"),
		"sandbox", "-c", `sandbox_mode="workspace-write"`, "--", "/bin/sh", "-c", "echo nested >made",
	}
	code, output := f.run(spec)
	require.Zero(t, code, output)
	assert.FileExists(t, f.path("trees/mine/made"))
}

func TestProbeSaysHowToMend(t *testing.T) {
	missing := probe("/nowhere/bwrap")
	assert.False(t, missing.On)
	assert.Contains(t, missing.Detail, "install bubblewrap")
	broken := probe("false")
	assert.False(t, broken.On)
	assert.Contains(t, broken.Detail, "user namespaces")
}

func BenchmarkJailedRun(b *testing.B) {
	b.Run("warm", func(b *testing.B) {
		for f := newFixture(b); b.Loop(); {
			f.allows("true")
		}
	})
	b.Run("cold", func(b *testing.B) {
		for f := newFixture(b); b.Loop(); {
			f.allows("true")
			f.pool.Forget(f.home)
		}
	})
}

func BenchmarkJail(b *testing.B) {
	for f := newFixture(b); b.Loop(); {
		f.policy.Jail()
	}
}
