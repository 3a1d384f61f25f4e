package rig

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
)

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Process is a command that has been started. The test's end stops it.
type Process struct {
	*os.Process
	rig            *Rig
	stdout, stderr *os.File
	done           chan struct{}
	code           int
}

// Spawn starts any program in the repository, with the rig's environment.
func (r *Rig) Spawn(program string, args ...string) *Process {
	r.T.Helper()
	stdout, stderr := r.outputFile(), r.outputFile()
	defer stdout.Close()
	defer stderr.Close()
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	return r.launch(cmd, stdout, stderr)
}

// launch starts a command whose output ends up in these files.
func (r *Rig) launch(cmd *exec.Cmd, stdout, stderr *os.File) *Process {
	r.T.Helper()
	p := &Process{rig: r, stdout: stdout, stderr: stderr, done: make(chan struct{})}
	cmd.Dir, cmd.Env = r.Dir, r.Env
	require.NoError(r.T, cmd.Start())
	p.Process = cmd.Process
	go func() {
		_ = cmd.Wait() // the exit code says it
		p.code = cmd.ProcessState.ExitCode()
		close(p.done)
	}()
	r.T.Cleanup(p.Crash)
	return p
}

func (r *Rig) outputFile() *os.File {
	file, err := os.CreateTemp(r.Scratch, ".output")
	require.NoError(r.T, err)
	return file
}

// Start starts dogged.
func (r *Rig) Start(args ...string) *Process { return r.Spawn(Binary(), args...) }

// Run runs dogged to its end.
func (r *Rig) Run(args ...string) Result {
	r.T.Helper()
	return r.Start(args...).Wait()
}

// Must runs dogged, which must exit 0.
func (r *Rig) Must(args ...string) Result {
	r.T.Helper()
	return r.Expect(0, args...)
}

// Expect runs dogged, which must exit with this code.
func (r *Rig) Expect(code int, args ...string) Result {
	r.T.Helper()
	result := r.Run(args...)
	require.Equal(r.T, code, result.Code, "dogged %s\n%s%s", strings.Join(args, " "), result.Stdout, result.Stderr)
	return result
}

// Shell runs a script with the rig's environment, in which dogged is on the PATH.
func (r *Rig) Shell(script string) Result {
	r.T.Helper()
	return r.Spawn("/bin/sh", "-c", script).Wait()
}

// Up starts `dogged up`, and returns when it is ready.
func (r *Rig) Up() *Process {
	r.T.Helper()
	p := r.Start("up")
	r.Until("dogged up to be ready", func() bool {
		require.False(r.T, p.Ended(), "dogged up ended: %s", p.Output().Stderr)
		return strings.Contains(p.Output().Stdout, "Sandbox")
	})
	return p
}

// Output returns what the process has printed so far.
func (p *Process) Output() Result {
	stdout, _ := os.ReadFile(p.stdout.Name())
	stderr, _ := os.ReadFile(p.stderr.Name())
	return Result{Stdout: string(stdout), Stderr: string(stderr)}
}

// Ended reports whether the process has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.rig.T.Helper()
	select {
	case <-p.done:
	case <-time.After(Patience):
		require.FailNow(p.rig.T, "the command did not end", "%+v", p.Output())
	}
	result := p.Output()
	result.Code = p.code
	return result
}

// Interrupt is Ctrl-C. It waits for the process to end.
func (p *Process) Interrupt() Result {
	p.rig.T.Helper()
	require.NoError(p.rig.T, p.Signal(syscall.SIGINT))
	return p.Wait()
}

// Crash is kill -9.
func (p *Process) Crash() {
	_ = p.Kill() // it may have ended
	<-p.done
}
