package proc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRunKeepsInputOutputAndCode(t *testing.T) {
	f := newFixture(t)
	spec := f.spec(`cat; echo "$WORD" "$1" >&2; : >here; exit 3`)
	spec.Argv = append(spec.Argv, "sh", "not \xff text")
	spec.Env = append(spec.Env, "WORD=first", "WORD=last")
	spec.Stdin = []byte("the prompt")
	assert.False(t, Started(spec.Dir))

	exit := f.run(spec)

	assert.Equal(t, Exited, exit.Ending)
	assert.Equal(t, 3, exit.Code)
	assert.WithinDuration(t, exit.Started, exit.Ended, patience)
	assert.Equal(t, "the prompt", f.read(spec.Dir, StdinFile))
	assert.Equal(t, "the prompt", f.read(spec.Dir, StdoutFile))
	assert.Equal(t, "last not \xff text\n", f.read(spec.Dir, StderrFile))
	assert.FileExists(t, filepath.Join(f.work, "here"))
	assert.True(t, Started(spec.Dir))
	assert.Equal(t, exit, f.run(spec), "a second Start collects")
}

func TestEnvironmentIsOnlyTheSpecs(t *testing.T) {
	f := newFixture(t)
	f.run(f.spec("true"))
	spec := f.spec("")
	spec.Argv, spec.Env = []string{"/usr/bin/env"}, nil
	assert.Equal(t, Exited, f.run(spec).Ending)
	assert.Empty(t, f.read(spec.Dir, StdoutFile))
}

func TestMergedOutputKeepsOrderWhenReopened(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("cat; echo 1; echo 2 >&2; echo 3 >/dev/stderr; echo 4")
	spec.MergeOutput = true
	f.run(spec)
	assert.Equal(t, "1\n2\n3\n4\n", f.read(spec.Dir, StdoutFile))
	assert.NoFileExists(t, filepath.Join(spec.Dir, StdinFile))
}

func TestDeathBySignal(t *testing.T) {
	f := newFixture(t)
	exit := f.run(f.spec("kill -9 0"))
	assert.Equal(t, Exited, exit.Ending, "killing its own group spares the keeper")
	assert.Equal(t, 137, exit.Code)
}

func TestNotStarted(t *testing.T) {
	for detail, change := range map[string]func(*Spec){
		"sh: executable file not found": func(s *Spec) { s.Env = []string{"PATH=/nowhere:."} },
		"start /dev/null: permission":   func(s *Spec) { s.Argv[0] = os.DevNull },
		"chdir /nowhere: no such file":  func(s *Spec) { s.WorkDir = "/nowhere" },
		"argument list too long":        func(s *Spec) { s.Argv[2] = strings.Repeat("x", 8<<20) },
	} {
		t.Run(detail, func(t *testing.T) {
			f := newFixture(t)
			require.NoError(t, os.Symlink("/bin/sh", filepath.Join(f.work, "sh")))
			spec := f.spec("true")
			change(&spec)
			exit := f.run(spec)
			assert.Equal(t, NotStarted, exit.Ending)
			assert.Contains(t, exit.Detail, detail)
			assert.Equal(t, Exited, f.run(f.spec("true")).Ending)
		})
	}
}

func TestBrokenJailIsAnErrorAndSpendsNothing(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("true")
	spec.Once, spec.Jail = true, []string{"/bin/sh", "-c", "echo no namespaces >&2; exit 1"}
	_, err := f.pool.Start(spec)
	require.ErrorContains(t, err, "no namespaces")
	assert.False(t, Started(spec.Dir))
	spec.Jail = nil
	assert.Equal(t, Exited, f.run(spec).Ending)
}

func TestGigabyteOfOutput(t *testing.T) {
	f := newFixture(t)
	spec := f.spec("dd if=/dev/zero bs=1048576 count=1024; printf end")
	assert.Equal(t, Exited, f.run(spec).Ending)
	path := filepath.Join(spec.Dir, StdoutFile)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.EqualValues(t, 1<<30+3, info.Size())
	tail, err := Tail(path, 4)
	require.NoError(t, err)
	assert.Equal(t, "\x00end", tail)
}

func TestTooMuchOutput(t *testing.T) {
	f := newFixture(t)
	f.pool.maxOutput = 1 << 20
	spec := f.spec("yes & yes >&2")
	assert.Equal(t, TooMuchOutput, f.run(spec).Ending)
	assert.LessOrEqual(t, len(f.read(spec.Dir, StdoutFile))+len(f.read(spec.Dir, StderrFile)), 1<<20)
}

func TestTail(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	_, err := Tail(path, 1)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.WriteFile(path, []byte("a\xffb€c"), 0o600))
	for maxBytes, want := range map[int]string{0: "", 3: "c", 4: "€c", 100: "ab€c"} {
		got, err := Tail(path, maxBytes)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
