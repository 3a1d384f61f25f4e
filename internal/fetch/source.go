package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mmcdole/gofeed"

	"dogged/internal/task"
)

const (
	maxItems       = 30
	maxTitleLength = 200
	maxLinkLength  = 1000
	maxTextLength  = 500
	// maxPageLength is for an item that stands for a whole page or document.
	maxPageLength = 6000
)

// Item is one entry of a source. Title and Text are one line each. Link is an absolute http or
// https URL, or empty.
type Item struct {
	Title string `json:"title,omitempty"`
	Link  string `json:"link,omitempty"`
	Text  string `json:"text,omitempty"`
}

// Source reads a URL as at most 30 items, short enough for a prompt: the entries of a feed, the
// records of a JSON document, or a page's text followed by its links.
func Source(ctx context.Context, guard Guard, rawURL string) ([]Item, error) {
	page, body, err := download(ctx, guard, rawURL)
	if err != nil {
		return nil, err
	}
	if page.Status >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s answered %d %s", page.FinalURL, page.Status, http.StatusText(page.Status))
	}
	items, err := parseSource(page, body)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", page.FinalURL, err)
	}
	return items[:min(len(items), maxItems)], nil
}

// parseSource gives feeds and JSON the bytes as they were sent: both define their own encoding.
func parseSource(page Page, body []byte) ([]Item, error) {
	base, err := url.Parse(page.FinalURL)
	if err != nil {
		return nil, err
	}
	base.User = nil
	switch kind := gofeed.DetectFeedType(bytes.NewReader(body)); {
	case kind == gofeed.FeedTypeRSS || kind == gofeed.FeedTypeAtom:
		return feedItems(base, body)
	case json.Valid(body) || strings.Contains(page.ContentType, "json"):
		return jsonItems(base, body)
	case strings.Contains(page.ContentType, "html"):
		return pageItems(base, page.Body)
	case strings.HasPrefix(page.ContentType, "text/"):
		return []Item{wholeItem(base, "", page.Body)}, nil
	default:
		return nil, fmt.Errorf("a source must be a feed, JSON or a page, and this is %q", page.ContentType)
	}
}

func feedItems(base *url.URL, body []byte) ([]Item, error) {
	feed, err := gofeed.NewParser().Parse(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	var items []Item
	for _, entry := range feed.Items {
		items = append(items, newItem(base, entry.Title, entry.Link, stripMarkup(cmp.Or(entry.Description, entry.Content))))
	}
	return items, nil
}

func newItem(base *url.URL, title, link, text string) Item {
	return Item{Title: oneLine(title, maxTitleLength), Link: resolve(base, link), Text: oneLine(text, maxTextLength)}
}

func wholeItem(base *url.URL, title, text string) Item {
	item := newItem(base, title, base.String(), "")
	item.Text = oneLine(text, maxPageLength)
	return item
}

// resolve makes a link absolute, or returns "" if it is of no use as evidence.
func resolve(base *url.URL, link string) string {
	link = strings.TrimSpace(link)
	target, err := base.Parse(link)
	if link == "" || err != nil {
		return ""
	}
	link = target.String()
	if _, err := ParseURL(link); err != nil || len(link) > maxLinkLength {
		return ""
	}
	return link
}

func oneLine(text string, most int) string {
	return task.Clip(strings.Join(strings.Fields(text), " "), most)
}
