package sandbox

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPathsFollowTheEnvironment(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", "/settings")
	t.Setenv("XDG_RUNTIME_DIR", "/session")
	t.Setenv("SSH_AUTH_SOCK", "/agent.sock")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	assert.Subset(t, Credentials("/me"), []string{"/me/.ssh", "/me/.config/gh", "/settings/gh", "/session/bus", "/agent.sock"})
	assert.Subset(t, StartupFiles("/me"), []string{"/me/.gitconfig", "/me/.zshrc", "/settings/git"})
	assert.NotContains(t, StartupFiles("/me"), os.DevNull)
}

func TestUnknownHomeNamesNothingRelative(t *testing.T) {
	for _, path := range append(Credentials(""), StartupFiles("")...) {
		assert.Regexp(t, "^/", path)
	}
}
