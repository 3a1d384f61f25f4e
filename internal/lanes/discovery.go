package lanes

import (
	"context"
	"regexp"
	"strings"

	"golang.org/x/sync/errgroup"

	"dogged/internal/fetch"
	"dogged/internal/portfolio"
	"dogged/internal/prompt"
	"dogged/internal/reply"
	"dogged/internal/task"
)

const (
	fetchesAtOnce = 8
	// mostItems is how many items all sources together put into a prompt.
	mostItems = 120
)

// ReadSources fetches the factory's sources. One that fails is reported, and stops no other.
func ReadSources(ctx context.Context, urls []string) []prompt.Source {
	guard, sources := fetch.NewGuard(urls...), make([]prompt.Source, len(urls))
	var fetches errgroup.Group
	fetches.SetLimit(fetchesAtOnce)
	for i, url := range urls {
		fetches.Go(func() error {
			items, err := fetch.Source(ctx, guard, url)
			sources[i] = prompt.Source{URL: withoutSecrets(url), Items: items[:min(len(items), max(1, mostItems/len(urls)))]}
			if err != nil {
				sources[i].Error = task.Clip(withoutSecrets(err.Error()), 300)
			}
			return nil
		})
	}
	_ = fetches.Wait() // none returns an error
	return sources
}

var secretParts = regexp.MustCompile(`(//)[^/@\s]*@|\?[^\s"]*`)

// withoutSecrets drops the password and the query from the URLs in a text: a feed's key is often there.
func withoutSecrets(text string) string { return secretParts.ReplaceAllString(text, "$1") }

var link = regexp.MustCompile(`https?://[^\s<>"]+`)

// Substantiate opens the link in each piece of evidence, and marks the dead ones. The links came
// from a model, so they reach no private address but those of the sources that the user named.
func Substantiate(ctx context.Context, proposed []reply.Idea, sources []string) []portfolio.Idea {
	guard, ideas := fetch.NewGuard(sources...), make([]portfolio.Idea, len(proposed))
	var fetches errgroup.Group
	fetches.SetLimit(fetchesAtOnce)
	for i, idea := range proposed {
		evidence := make([]portfolio.Evidence, len(idea.Evidence))
		ideas[i] = portfolio.Idea{Title: idea.Title, Summary: idea.Summary, Evidence: evidence}
		for j, text := range idea.Evidence {
			if evidence[j] = (portfolio.Evidence{Text: text, URL: linkIn(text)}); evidence[j].URL != "" {
				fetches.Go(func() error {
					evidence[j].Dead = !fetch.Alive(ctx, guard, evidence[j].URL)
					return nil
				})
			}
		}
	}
	_ = fetches.Wait() // none returns an error
	return ideas
}

// linkIn returns the first link in a sentence, without the punctuation that follows it.
func linkIn(text string) string {
	url := strings.TrimRight(link.FindString(text), ".,;:!?'")
	if strings.Count(url, ")") > strings.Count(url, "(") {
		url = url[:strings.LastIndexByte(url, ')')]
	}
	return url
}
