package fetch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/net/html/charset"
)

const (
	maxBodyBytes = 5 << 20
	timeLimit    = 30 * time.Second
)

// ErrTooLarge is the cause of an error when a body, once decompressed, is past the size limit.
var ErrTooLarge = fmt.Errorf("the page is larger than the limit of %d MiB", maxBodyBytes>>20)

// Page is the answer to a GET.
type Page struct {
	Status      int
	FinalURL    string // after redirects
	ContentType string
	Body        string // in UTF-8
}

// Get fetches a URL and follows its redirects. Any status is an answer, not an error.
func Get(ctx context.Context, guard Guard, rawURL string) (Page, error) {
	page, _, err := download(ctx, guard, rawURL)
	return page, err
}

// Alive reports whether a link leads to something. A site that only turns this caller away counts
// as alive, since a person may still read it.
func Alive(ctx context.Context, guard Guard, rawURL string) bool {
	response, err := open(ctx, guard, rawURL) // not HEAD, which many sites answer wrongly
	if err != nil {
		return false
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusTooManyRequests:
		return true
	default:
		return response.StatusCode < http.StatusBadRequest
	}
}

// download returns the page, and its body as it was sent.
func download(ctx context.Context, guard Guard, rawURL string) (Page, []byte, error) {
	response, err := open(ctx, guard, rawURL)
	if err != nil {
		return Page{}, nil, err
	}
	defer response.Body.Close()
	final := response.Request.URL.Redacted()
	body, err := readBody(response)
	if err != nil {
		return Page{}, nil, fmt.Errorf("read %s: %w", final, err)
	}
	contentType := response.Header.Get("Content-Type")
	encoding, _, _ := charset.DetermineEncoding(body, contentType)
	text, err := encoding.NewDecoder().Bytes(body)
	if err != nil {
		return Page{}, nil, fmt.Errorf("decode %s: %w", final, err)
	}
	return Page{Status: response.StatusCode, FinalURL: final, ContentType: contentType, Body: string(text)}, body, nil
}

func open(ctx context.Context, guard Guard, rawURL string) (*http.Response, error) {
	if _, err := ParseURL(rawURL); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Dogged")
	client := http.Client{Transport: guard.Transport(), Timeout: timeLimit}
	return client.Do(request)
}

func readBody(response *http.Response) ([]byte, error) {
	if response.ContentLength > maxBodyBytes {
		return nil, ErrTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	if len(body) > maxBodyBytes {
		return nil, ErrTooLarge
	}
	return body, err
}
