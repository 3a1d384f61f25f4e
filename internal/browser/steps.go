package browser

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"dogged/internal/fetch"
	"dogged/internal/task"
)

// plan checks every step before the first is taken, so that a mistake in a late one cannot leave
// the work half done. Uploads come back with their real paths.
func (v Visit) plan() ([]task.BrowserStep, error) {
	steps := slices.Clone(v.Steps)
	if v.URL != "" {
		steps = slices.Insert(steps, 0, task.BrowserStep{Action: task.BrowserGoto, URL: v.URL})
	}
	if len(steps) == 0 || steps[0].Action != task.BrowserGoto {
		return nil, errors.New("there is no page to open: give a URL, or start with a goto step")
	}
	// A model often starts with the page that is open already. Loading it again would repeat its writes.
	if v.URL != "" && len(steps) > 1 && steps[1] == steps[0] {
		steps = steps[1:]
	}
	for i, step := range steps {
		err := checkStep(step)
		if err == nil && step.Action == task.BrowserUpload {
			steps[i].Value, err = uploadPath(v.UploadRoot, step.Value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step, err)
		}
	}
	return steps, nil
}

func checkStep(step task.BrowserStep) error {
	switch {
	case !slices.Contains(step.Action.Options(), step.Action):
		return fmt.Errorf("the action must be one of %v", step.Action.Options())
	case step.Action == task.BrowserGoto:
		_, err := fetch.ParseURL(step.URL)
		return err
	case step.Selector == "":
		return errors.New("the step needs a CSS selector")
	}
	return nil
}

// uploadPath returns the real path of a regular file inside root.
func uploadPath(root, file string) (string, error) {
	if root == "" {
		return "", errors.New("this visit has no folder to upload from")
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return "", err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return "", err
	}
	if !filepath.IsAbs(file) {
		file = filepath.Join(root, file)
	}
	if file, err = filepath.EvalSymlinks(file); err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(root, file); err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("only files inside %s can be uploaded", root)
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxBodyBytes {
		return "", fmt.Errorf("only a regular file of at most %d MiB can be uploaded", maxBodyBytes>>20)
	}
	return file, nil
}
