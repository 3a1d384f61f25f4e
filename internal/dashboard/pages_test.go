package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dogged/internal/ledger"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/testkit/gittest"
)

func TestEmptyPagesSayWhatToDoNext(t *testing.T) {
	s := newSite(t)
	for path, want := range map[string]string{
		"/": "dogged add", "/tasks": "dogged add tonight.yaml", "/inbox": "Nothing needs you", "/portfolio": "factory.theme",
		"/lanes": "dogged dispatch", "/antipatterns": "nothing to do", "/digest?since=8h": "Pick a longer one", "/metrics": "dogged_",
	} {
		assert.Contains(t, s.page(path), want, path)
	}
	s.add(task.Spec{ID: "größe", Goal: "Not begun"})
	for path, want := range map[string]string{"": "free slot", "/diff": "No changes", "/logs": "Nothing has been logged", "/files": "No files yet"} {
		assert.Contains(t, s.page("/tasks/"+url.PathEscape("größe")+path), want)
	}
	for path, want := range map[string]int{"/tasks/none": 404, "/none": 404, "/tasks?state=odd": 400, "/digest?since=8": 400} {
		assert.Equal(t, want, s.send(path, nil).Code, path)
	}
}

func TestAPageIsRenderedAgainOnlyAfterAChange(t *testing.T) {
	s := newSite(t)
	s.add(task.Spec{ID: "a", Goal: "Work"})
	statusAfter := func(change func()) int {
		version := s.send("/tasks/a", nil).Header().Get("ETag")
		change()
		return s.send("/tasks/a", nil, "If-None-Match", version).Code
	}
	// A version also ends with the minute, which can happen to one of two looks.
	assert.Contains(t, []int{statusAfter(func() {}), statusAfter(func() {})}, http.StatusNotModified)
	assert.Equal(t, http.StatusOK, statusAfter(func() { s.record(ledger.Record{TaskID: "a", State: policy.Running}) }))
	assert.Equal(t, http.StatusOK, statusAfter(func() { s.write("a", gittest.Files{"001-attempt/stdout.log": "a new line\n"}) }))
	assert.Contains(t, s.page("/tasks/a"), "a new line")
}

func TestThePlotFollowsTheMetricsDirection(t *testing.T) {
	s := newSite(t)
	s.add(task.Spec{ID: "a", Goal: "Speed up", Metric: "bench", MetricDirection: policy.Down})
	var rows ledger.Rows
	for i, metric := range []float64{90, 10, 30} {
		rows.Attempts = append(rows.Attempts, task.Attempt{TaskID: "a", ApproachID: "AP-01", Iteration: i + 1, Metric: &metric})
	}
	s.record(ledger.Record{TaskID: "a", State: policy.Running, Rows: rows})
	page := s.page("/tasks/a")
	assert.Contains(t, page, "best 10, in iteration 2")
	assert.Contains(t, page, `x1="50.00%" y1="100.00%" x2="100.00%" y2="75.00%"`)
}

func TestARefusedTaskKeepsWhatWasTyped(t *testing.T) {
	s := newSite(t)
	for name, value := range map[string]string{"timeout": "30", "max_cost_usd": "a lot", "after": "unknown", "id": "../x", "persistence": "heroic"} {
		response := s.send("/add", url.Values{"goal": {"Two\r\nlines"}, name: {value}})
		assert.Equal(t, http.StatusBadRequest, response.Code, name)
		assert.Contains(t, response.Body.String(), `role="alert">`+name+": ")
		assert.Contains(t, response.Body.String(), ">Two\nlines</textarea>")
	}
	assert.Equal(t, http.StatusRequestEntityTooLarge, s.send("/add", url.Values{"goal": {strings.Repeat("x", 3<<20)}}).Code)
	assert.Contains(t, s.page("/"), "No tasks yet")
}
