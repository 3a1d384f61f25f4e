package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/google/renameio/v2"

	"dogged/internal/task"
)

const (
	maxTitleLength      = 300
	maxTextLength       = 100_000
	maxDOMLength        = 5_000_000
	maxScreenshotHeight = 4000
)

const snapshotScript = `(most => ({
	url: location.href,
	title: document.title.slice(0, most).toWellFormed(),
	text: (document.body?.innerText ?? "").slice(0, most).toWellFormed(),
	dom: (document.documentElement?.outerHTML ?? "").slice(0, most).toWellFormed(),
	height: document.documentElement?.scrollHeight ?? 0,
}))(%d)`

type snapshot struct {
	URL    string `json:"url"`
	Title  string `json:"title"`
	Text   string `json:"text"`
	DOM    string `json:"dom"`
	Height int    `json:"height"`
}

// capture reads the page as it is rendered, and keeps its DOM and a screenshot in outDir.
func capture(ctx context.Context, outDir string) (Result, error) {
	shot, err := chromedp.Run(ctx, chromedp.Evaluate[snapshot](fmt.Sprintf(snapshotScript, maxDOMLength)))
	if err != nil {
		return Result{}, fmt.Errorf("read the page: %w", err)
	}
	result := Result{FinalURL: shot.URL, Title: task.Clip(shot.Title, maxTitleLength), Text: task.Clip(shot.Text, maxTextLength)}
	if outDir == "" {
		return result, nil
	}
	if result.DOM, err = save(outDir, "dom.html", []byte(shot.DOM)); err != nil {
		return result, err
	}
	height := min(max(shot.Height, windowHeight), maxScreenshotHeight)
	image, err := chromedp.Call(ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{
		Clip:                  &page.Viewport{Width: windowWidth, Height: float64(height), Scale: 1},
		CaptureBeyondViewport: new(true),
	})
	if err != nil {
		return result, fmt.Errorf("take a screenshot: %w", err)
	}
	result.Screenshot, err = save(outDir, "screenshot.png", image.Data)
	return result, err
}

func save(dir, name string, data []byte) (string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if err := renameio.WriteFile(path, data, 0o644); err != nil {
		return "", err
	}
	return path, nil
}
