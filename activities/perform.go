package activities

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"go.temporal.io/sdk/activity"

	"dogged/internal/browser"
	"dogged/internal/fetch"
	"dogged/internal/proc"
	"dogged/internal/task"
)

// Act is the input of Perform: what a person approved.
type Act struct {
	Call
	Request task.Request `json:"request"`
}

// Performed is what came of an approved act.
type Performed struct {
	// Results has an entry for the command and one for the browser steps, as far as they got.
	Results []task.CheckResult `json:"results,omitempty"`
	// Unsure says that the act was cut off, so that it may or may not have happened.
	Unsure bool `json:"unsure,omitempty"`
}

// Perform carries out an approved act, at most once however often it is tried.
func (a *Agents) Perform(ctx context.Context, act Act) (Result[Performed], error) {
	return serve(ctx, a, act.Call, func(ctx context.Context, s *session, out *Performed) error {
		err := s.perform(ctx, act.Request, out)
		if errors.Is(err, proc.ErrNoResult) {
			out.Unsure, err = true, nil
		}
		return err
	})
}

func (s *session) perform(ctx context.Context, request task.Request, out *Performed) error {
	if err := s.openBench(ctx); err != nil {
		return err
	}
	// With other machines, an earlier try that left no trace here may have run on one of them.
	if _, err := os.Stat(s.path("")); err != nil && activity.GetInfo(ctx).Attempt > 1 && s.Shop.Config.Current().Remote != "" {
		return proc.ErrNoResult
	}
	// The worktree may be new. A setup that ran later would take the act's files for its own.
	if err := s.bench.Setup(ctx, s.path("")); err != nil {
		return err
	}
	s.uncommitted = true
	s.flight.announce(s.Key)
	if request.Command != "" {
		result, err := s.bench.Perform(ctx, s.path("command"), request.Command)
		if out.Results = append(out.Results, result); err != nil || result.Ending != "" {
			return err
		}
	}
	if len(request.Browser) == 0 {
		return nil
	}
	result, err := once(s.path("browser.json"), func() (task.CheckResult, error) { return s.browse(ctx, request.Browser) })
	out.Results = append(out.Results, result)
	return err
}

func (s *session) browse(ctx context.Context, steps []task.BrowserStep) (task.CheckResult, error) {
	result := task.CheckResult{Command: "the browser steps"}
	program, err := browser.Find(s.Shop.Config.Current().Browser)
	if err != nil {
		result.Ending = err.Error()
		return result, nil //nolint:nilerr // the executor is told, and may find another way
	}
	// The folder is the mark that the steps were begun. A browser does not outlive Dogged.
	if err := os.MkdirAll(s.path(""), 0o700); err != nil {
		return result, err
	}
	if err := os.Mkdir(s.path("browser"), 0o700); errors.Is(err, fs.ErrExist) {
		return result, proc.ErrNoResult
	} else if err != nil {
		return result, err
	}
	var approved []string
	for _, step := range steps {
		approved = append(approved, step.URL)
	}
	page, err := browser.Perform(ctx, browser.Visit{
		Program: program, Guard: fetch.NewGuard(approved...), Steps: steps,
		UploadRoot: s.bench.Dir, OutDir: s.path("browser"), Timeout: time.Duration(s.Brief.Spec.Timeout),
	})
	if err != nil {
		result.Ending = task.Clip(err.Error(), 300)
	}
	result.Output = task.Clip(fmt.Sprintf("Sent: %v\nNow at %s (status %d):\n%s", page.Writes, page.FinalURL, page.Status, page.Text), 3_000)
	return result, context.Cause(ctx)
}
