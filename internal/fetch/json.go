package fetch

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
)

// maxListDepth is how many objects deep a list of records is looked for.
const maxListDepth = 3

// record is a JSON object of a shape that only its site knows.
type record map[string]json.RawMessage

// jsonItems makes an item of each record in the document's main list. A document with no such
// list is one item.
func jsonItems(base *url.URL, body []byte) ([]Item, error) {
	var document json.RawMessage
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, fmt.Errorf("invalid JSON: %w", err)
	}
	var items []Item
	for _, entry := range longestList(document, maxListDepth) {
		items = append(items, entry.item(base))
	}
	if len(items) == 0 {
		return []Item{wholeItem(base, "", string(document))}, nil
	}
	return items, nil
}

func longestList(value json.RawMessage, depth int) []record {
	var list []record
	if json.Unmarshal(value, &list) == nil {
		return list
	}
	var object record
	if depth == 0 || json.Unmarshal(value, &object) != nil {
		return nil
	}
	var longest []record
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if inner := longestList(object[name], depth-1); len(inner) > len(longest) {
			longest = inner
		}
	}
	return longest
}

// item reads the fields that APIs and JSON Feed commonly use. A record with no known field for
// its text is shown as it is.
func (r record) item(base *url.URL) Item {
	text := stripMarkup(r.first("summary", "description", "text", "body", "content", "content_text", "content_html"))
	if text == "" {
		whole, _ := json.Marshal(r) // it was decoded from JSON
		text = string(whole)
	}
	return newItem(base, r.first("title", "name", "headline"), r.first("html_url", "link", "url", "permalink"), text)
}

func (r record) first(names ...string) string {
	for _, name := range names {
		var text string
		if json.Unmarshal(r[name], &text) == nil && text != "" {
			return text
		}
	}
	return ""
}
