# concurrency: 2             # agent runs at once on this machine
# max_cost_usd_per_day: 0    # for all agents together; 0 is no cap
# silence_timeout: 15m       # ends an agent that is silent with no tool running
# sandbox: auto              # auto, required or off
# browser: ""                # the path of Chromium, if it is not on PATH

# defaults:                  # any task field but id, goal and after, such as setup, copy or checks
#   timeout: 1h

# on_rate_limit: fallback    # fallback, wait or stop
# on_connection_error: stop  # with no fallback: stop or wait
# cool_down: 30s             # how long an agent that is down is passed over, at first
# max_cool_down: 30m

# profiles:
#   standard:   {max_iterations: 12, stalls: 4, fruitless: 4, approaches: 4, diminishing: 2}
#   persistent: {max_iterations: 20, stalls: 5, fruitless: 5, approaches: 6, diminishing: 3}
#   exhaustive: {max_iterations: 30, stalls: 6, fruitless: 6, approaches: 8, diminishing: 4}
# classes:                   # a class's profile, such as {cleanup: persistent}
# review_repair_rounds: 10
# approval_requests: 3
# blocker_extensions: 2
# retry_planned_delay: 1h
# antipatterns: {skip_at: 3, archive_after_days: 90}

# notify:                    # told when a task parks or ends, an agent stays down, and daily
#   command: ""
#   webhook: ""

# factory:                   # without this block, no lane calls an agent
#   theme: ""                # what Discovery looks for
#   sources:                 # URLs of feeds, JSON and pages that it reads
#   cron: "0 * * * *"
#   max_runs_per_day: 24
#   max_cost_usd_per_day: 10
#   pilot_share: 0.5
#   max_cycles: 12
#   lane_wait: 10m
#   discovery_floor: 5
#   rests: [2h, 4h, 8h, 24h]
#   top_n: 10
#   watchlist: 20
#   max_parked_pilots: 3
#   prompt_review_after: 3
#   max_learnings: 20
#   backups: 7

# ports: {temporal: 7233, temporal_ui: 8233, dashboard: 8234}
# temporal:                  # an outside Temporal service, in place of the embedded one
#   address: ""
#   namespace: default
# remote: ""                 # the git remote that `dogged worker` on other machines shares
