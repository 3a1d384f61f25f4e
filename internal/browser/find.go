package browser

import (
	"errors"
	"fmt"
	"os/exec"
)

// ErrNoBrowser is the cause of every error from Find.
var ErrNoBrowser = errors.New("no browser found")

var usualPrograms = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
	"/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
}

// Find returns the path of the configured browser or, if none is configured, of an installed
// Chromium or Chrome.
func Find(configured string) (string, error) {
	if configured != "" {
		path, err := exec.LookPath(configured)
		if err != nil {
			return "", fmt.Errorf("%w: correct `browser` in the config: %w", ErrNoBrowser, err)
		}
		return path, nil
	}
	for _, program := range usualPrograms {
		if path, err := exec.LookPath(program); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: install Chromium or Chrome, or set `browser` in the config", ErrNoBrowser)
}
