# A night's work for a Go repository. Queue it with `dogged add tonight.yaml`, and start `dogged up`.
# docs/tasks.md explains every field.

- id: fix-dates
  goal: |
    ParseDate rejects ISO week dates such as 2026-W05-3. Make it accept them.
    The failing cases are in dates_test.go.
  checks: [go vet ./..., go test ./...]
  protect: ["**/*_test.go"]   # the tests say what is right
  priority: high

- id: faster-import
  goal: Make the CSV import faster, without changing its results.
  after: [fix-dates]          # starts from that task's work
  checks: [go test ./...]
  metric: "go test -run '^$' -bench Import ./importer | awk '/ns.op/ {print $3}'"
  metric_direction: down
  metric_min_delta: 1000      # nanoseconds
  protect: ["**/*_test.go"]
  persistence: exhaustive
  max_cost_usd: 15

- id: index-orders
  goal: Add a migration that indexes orders by customer, with a test that the query plan uses it.
  setup: go mod download
  copy: [.env]                # the test database's address; never committed
  checks: [make test-db]
  allow: [psql]
  lock: test-database         # no other task with this lock runs meanwhile
  review: required            # by a model of another family
  timeout: 30m

- id: tidy-readme
  goal: Bring the README's options table in line with the output of --help.
  persistence: standard
  priority: low
