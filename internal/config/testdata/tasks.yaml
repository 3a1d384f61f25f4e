# Tonight's work
- id: dates
  goal: |
    日付の解析を直す
    Keep the café's "old" format.
  checks:
    - go test ./...
    - test -f out.txt
  review: required
  max_cost_usd: 2.5
- id: docs
  goal: Document it 🐝
  after: dates
  timeout: 30m
  executor_by: codex
