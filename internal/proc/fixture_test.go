package proc

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const patience = time.Minute

// TestMain lets the test binary play two parts: a Dogged that runs the Spec in
// its argument, and setsid(1), which macOS lacks.
func TestMain(m *testing.M) {
	var err error
	switch {
	case len(os.Args) == 3 && os.Args[1] == "parent":
		var spec Spec
		if err = json.Unmarshal([]byte(os.Args[2]), &spec); err == nil {
			_, err = NewPool().Run(context.Background(), spec)
		}
	case len(os.Args) > 2 && os.Args[1] == "setsid":
		_, err = syscall.Setsid()
		err = errors.Join(err, syscall.Exec("/bin/sh", []string{"sh", "-c", os.Args[2]}, os.Environ()))
	default:
		m.Run()
	}
	if err != nil {
		panic(err)
	}
}

// awaitGo is shell for "wait until the test says go".
const awaitGo = "until [ -e go ]; do sleep 0.02; done; "

type fixture struct {
	*testing.T
	pool       *Pool
	runs, work string
	count      int
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, pool: NewPool(), runs: t.TempDir(), work: t.TempDir()}
	t.Cleanup(func() {
		require.NoError(t, Interrupt(f.runs))
		f.pool.Close()
	})
	return f
}

// spec describes a shell script's run in a new folder.
func (f *fixture) spec(script string) Spec {
	f.count++
	return Spec{
		Dir: filepath.Join(f.runs, "task", strconv.Itoa(f.count)), WorkDir: f.work, Timeout: 5 * patience,
		Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin", "SELF=" + f.self()},
	}
}

func (f *fixture) self() string {
	self, err := os.Executable()
	require.NoError(f, err)
	return self
}

func (f *fixture) start(spec Spec) *Run {
	f.Helper()
	run, err := f.pool.Start(spec)
	require.NoError(f, err)
	return run
}

func (f *fixture) wait(run *Run) Exit {
	f.Helper()
	exit, err := run.Wait(f.Context())
	require.NoError(f, err)
	return exit
}

func (f *fixture) run(spec Spec) Exit {
	f.Helper()
	return f.wait(f.start(spec))
}

// parent starts another Dogged on the run, and returns the function that kills it.
func (f *fixture) parent(spec Spec) (kill func()) {
	cmd := f.parentCommand(f.self(), spec)
	require.NoError(f, cmd.Start())
	return func() {
		require.NoError(f, cmd.Process.Kill())
		_ = cmd.Wait()
	}
}

func (f *fixture) parentCommand(executable string, spec Spec) *exec.Cmd {
	text, err := json.Marshal(spec)
	require.NoError(f, err)
	return exec.Command(executable, "parent", string(text))
}

func (f *fixture) read(path ...string) string {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(f, err)
	return string(data)
}

func (f *fixture) sayGo() {
	require.NoError(f, os.WriteFile(filepath.Join(f.work, "go"), nil, 0o600))
}

func (f *fixture) eventually(condition func() bool) {
	f.Helper()
	require.Eventually(f, condition, patience, 5*time.Millisecond)
}

// line waits for a script to write a line to a file, and returns it.
func (f *fixture) line(name string) string {
	f.Helper()
	var data []byte
	f.eventually(func() bool {
		data, _ = os.ReadFile(filepath.Join(f.work, name))
		return strings.HasSuffix(string(data), "\n")
	})
	return strings.TrimSpace(string(data))
}

func (f *fixture) pid(name string) int {
	f.Helper()
	pid, err := strconv.Atoi(f.line(name))
	require.NoError(f, err)
	return pid
}

// keeperPID makes a run and returns the pid of the keeper that took it.
func (f *fixture) keeperPID() int {
	require.Equal(f, Exited, f.run(f.spec("echo $PPID >keeper")).Ending)
	return f.pid("keeper")
}

func (f *fixture) awaitDeath(pid int) {
	f.Helper()
	f.eventually(func() bool { return syscall.Kill(pid, 0) != nil })
}

// holdTether is shell that makes a script and all its descendants hold the tether.
const holdTether = "exec 9>tether; "

// tether makes a FIFO, and returns a function that reports whether no process holds it.
func (f *fixture) tether() (released func() bool) {
	path := filepath.Join(f.work, "tether")
	require.NoError(f, syscall.Mkfifo(path, 0o600))
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	require.NoError(f, err)
	f.Cleanup(func() { syscall.Close(fd) })
	return func() bool {
		n, err := syscall.Read(fd, make([]byte, 1))
		return n == 0 && err == nil
	}
}
