# An idea factory. Copy this file into a git repository, which may be empty, and run `dogged up`.
# `dogged dispatch` runs a sweep at once, and `dogged digest` says what came of it.
agents:
  claude: {kind: claude}
  codex: {kind: codex}
roles:
  executor: {agent: claude, fallback: codex}
  critic: {agent: codex, fallback: claude}   # another model family, so its verdicts are independent

factory:
  theme: Small tools for people who keep bees
  sources:                                   # feeds, JSON or pages; Discovery only ever GETs them
    - https://hn.algolia.com/api/v1/search_by_date?query=beekeeping&tags=story
    - https://www.reddit.com/r/Beekeeping/top/.rss?t=week
  cron: "0 * * * *"
  max_runs_per_day: 24                       # half of both caps is kept for a pilot that has work
  max_cost_usd_per_day: 5
  top_n: 5
