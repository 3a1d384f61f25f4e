// Package gittest makes scratch git repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Files maps slash-separated paths to their content.
type Files = map[string]string

// New makes a repository on the branch main, with an identity, and returns its
// folder. It has one commit that holds files, or no commit if there are none.
func New(t testing.TB, files Files) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	Init(t, dir, files)
	return dir
}

// Init is New in a given folder, with further arguments for git init.
func Init(t testing.TB, dir string, files Files, args ...string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o755))
	Git(t, dir, append([]string{"init", "--quiet", "--initial-branch=main"}, args...)...)
	Git(t, dir, "config", "user.name", "Test User")
	Git(t, dir, "config", "user.email", "user@example.com")
	if len(files) > 0 {
		Commit(t, dir, "Initial commit", files)
	}
}

// Write writes files under dir. Those that start with #! are executable.
func Write(t testing.TB, dir string, files Files) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		mode := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), mode))
	}
}

// Read returns the content of a file under dir.
func Read(t testing.TB, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(content)
}

// Commit writes files, commits everything in dir and returns the commit.
func Commit(t testing.TB, dir, message string, files Files) string {
	t.Helper()
	Write(t, dir, files)
	Git(t, dir, "add", "--all")
	Git(t, dir, "commit", "--quiet", "--allow-empty", "--no-verify", "--message", message)
	return Git(t, dir, "rev-parse", "HEAD")
}

// Git runs git in dir and returns its output without the final newline.
// It fails the test if git fails.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, Env(), &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "git %s: %s", strings.Join(args, " "), &stderr)
	return strings.TrimSuffix(string(out), "\n")
}

// Env is this process's environment without the machine's git settings.
func Env() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	return append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
}
