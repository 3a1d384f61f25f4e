package dashboard

import (
	"net/http"
	"strconv"
)

// pageRows is how many rows one page of a list has.
const pageRows = 50

// pager is one page's place in a list.
type pager struct {
	Offset, End, Total int
	// Previous and Next are links, or empty at the list's ends.
	Previous, Next string
}

// paginate reads the query's page. One past the end is the last, since lists shrink as they are read.
func paginate(r *http.Request, total int) pager {
	query := r.URL.Query()
	last := max(1, (total+pageRows-1)/pageRows)
	number, _ := strconv.Atoi(query.Get("page")) // anything but a number is the first page
	number = min(max(number, 1), last)
	link := func(number int) string {
		if number < 1 || number > last {
			return ""
		}
		query.Set("page", strconv.Itoa(number))
		return "?" + query.Encode()
	}
	return pager{
		Offset: (number - 1) * pageRows, End: min(number*pageRows, total), Total: total,
		Previous: link(number - 1), Next: link(number + 1),
	}
}

// First returns the number of the page's first row.
func (p pager) First() int { return p.Offset + 1 }

// pageOf returns the requested page of a list that is already in memory.
func pageOf[T any](r *http.Request, list []T) ([]T, pager) {
	p := paginate(r, len(list))
	return list[p.Offset:p.End], p
}
