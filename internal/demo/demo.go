// Package demo makes the scratch repository of `dogged demo`. Its agents are scripted; all else
// about it is real.
package demo

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"dogged/internal/agent"
	"dogged/internal/config"
)

//go:embed files
var files embed.FS

// Create lays the demo out in an empty folder, and returns its repository.
func Create(ctx context.Context, dir string) (string, error) {
	layout, err := fs.Sub(files, "files")
	if err == nil {
		err = os.CopyFS(dir, layout)
	}
	if err != nil {
		return "", err
	}
	repository := filepath.Join(dir, "repository")
	settings := filepath.Join(repository, config.FileName)
	template, err := os.ReadFile(settings)
	if err != nil {
		return "", err
	}
	filled := strings.ReplaceAll(string(template), "AGENT_SCRIPT", strconv.Quote(filepath.Join(dir, "agent.sh")))
	if err := os.WriteFile(settings, []byte(filled), 0o600); err != nil {
		return "", err
	}
	for _, args := range [][]string{
		{"init", "--initial-branch=main", "--template="},
		{"config", "user.name", "Dogged demo"},
		{"config", "user.email", "demo@dogged.invalid"},
		{"config", "commit.gpgSign", "false"},
		{"config", "core.hooksPath", os.DevNull},
		{"add", "--all"},
		{"commit", "--message=Add slugify, and a test that it fails"},
	} {
		git := exec.CommandContext(ctx, "git", args...)
		git.Dir, git.Env = repository, agent.Environ()
		if output, err := git.CombinedOutput(); err != nil {
			return "", fmt.Errorf("git %s: %w: %s", args[0], err, output)
		}
	}
	return repository, nil
}
