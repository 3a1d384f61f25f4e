package dashboard_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
)

const manyTasks = 10_000

func (s *site) addMany() {
	specs := make([]task.Spec, manyTasks)
	for i := range specs {
		specs[i] = task.Spec{ID: fmt.Sprintf("t%05d", i), Goal: fmt.Sprintf("Fix defect %d in the importer", i)}
	}
	s.add(specs...)
}

// link returns the query of a page's link to the next or previous one, or "".
func link(page, rel string) string {
	if match := regexp.MustCompile(`rel="` + rel + `" href="([^"]+)"`).FindStringSubmatch(page); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

func TestTenThousandTasksArePaginated(t *testing.T) {
	s := newSite(t)
	s.addMany()
	s.record(ledger.Record{TaskID: "t00007", State: policy.Running})
	rows := func(page string) int { return strings.Count(page, `<li id="task-`) }

	home := s.page("/")
	assert.Equal(t, 10, rows(home))
	assert.Contains(t, home, "task-t00007", "the queue does not hide what is running")

	first := s.page("/tasks")
	assert.Equal(t, 50, rows(first))
	assert.Contains(t, first, "1–50 of 10,000")
	assert.Contains(t, s.page("/tasks"+link(first, "next")), "task-t09949")
	last := s.page("/tasks?page=99999")
	assert.Contains(t, last, "task-t00000")
	assert.Empty(t, link(last, "next"))

	found := s.page("/tasks?q=t001&state=queued")
	assert.Contains(t, s.page("/tasks"+link(found, "next")), "51–100 of 100")
}

func TestAHugeLogOpensAtItsTail(t *testing.T) {
	s := newSite(t)
	s.add(task.Spec{ID: "a", Goal: "Talk"})
	s.write("a", gittest.Files{"001-attempt/stdout.log": "the first line\n"})
	log, err := os.OpenFile(filepath.Join(s.Workspace.Artifacts("a"), "001-attempt", "stdout.log"), os.O_WRONLY, 0)
	require.NoError(t, err)
	defer log.Close()
	_, err = log.WriteAt([]byte(strings.Repeat("more output\n", 10_000)+"the last line\n"), 200<<20) // the rest is a hole
	require.NoError(t, err)

	page := s.page("/tasks/a/logs")
	assert.Contains(t, page, "the last line")
	assert.Contains(t, page, "The end of 200 MiB")
	assert.Less(t, len(page), 80<<10)
	assert.Contains(t, s.page("/tasks/a/logs?from=0"), "the first line")
}

func TestPagingThroughALogLosesNoLine(t *testing.T) {
	s := newSite(t)
	s.add(task.Spec{ID: "a", Goal: "Talk"})
	const lines = 20_000
	s.write("a", gittest.Files{"001-attempt/stdout.log": strings.Repeat("(one whole line)\n", lines)})
	for rel, query := range map[string]string{"prev": "?", "next": "?from=0"} {
		seen := 0
		for query != "" {
			page := s.page("/tasks/a/logs" + query)
			seen, query = seen+strings.Count(page, "(one whole line)\n"), link(page, rel)
		}
		assert.Equal(t, lines, seen, rel)
	}
}

// BenchmarkPages renders pages from a ledger of 10,000 tasks and 100,000 attempts.
func BenchmarkPages(b *testing.B) {
	s := newSite(b)
	s.addMany()
	// One transaction: Record would sync to disk for each task.
	db, err := sql.Open("sqlite", s.Workspace.LedgerPath())
	require.NoError(b, err)
	defer db.Close()
	_, err = db.Exec(`BEGIN;
		UPDATE tasks SET state = 'complete', phase = 'ended', iterations = 10, ended = updated WHERE seq > 100;
		INSERT INTO attempts SELECT t.id, n.seq, json_object('iteration', n.seq, 'approach_id', 'AP-01', 'verdict', 'progress', 'note', t.title)
			FROM tasks t, tasks n WHERE n.seq <= 10;
		COMMIT`)
	require.NoError(b, err)
	for name, path := range map[string]string{"home": "/", "last-page": "/tasks?page=200", "search": "/tasks?q=defect+77", "task": "/tasks/t05000", "digest": "/digest"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.page(path)
			}
		})
	}
	b.Run("unchanged", func(b *testing.B) {
		version := s.send("/", nil).Header().Get("ETag")
		for b.Loop() {
			version = cmp.Or(s.send("/", nil, "If-None-Match", version).Header().Get("ETag"), version)
		}
	})
}
