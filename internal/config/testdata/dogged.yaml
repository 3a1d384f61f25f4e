agents:
  local: {kind: openai, model: gemma3, base_url: "http://localhost:11434/v1"}
  Script:
    kind: command
    command: [sh, /opt/agent.sh]
    family: scripted
    env: {Http_Proxy: "", RETRIES: "3"}
    rate_limit_detection: {exit_codes: [75], patterns: ["rate limit"]}
  claude: {kind: claude, max_concurrency: 1}
roles:
  critic: {agent: codex, fallback: script}
  reporter: {agent: local}
on_rate_limit: wait
concurrency: 3
profiles:
  standard:
    stalls: 2
classes: {cleanup: exhaustive}
defaults:
  setup: |
    npm ci
    npm run build
  copy: [.env]
  max_cost_usd: 2.5
notify: {webhook: "https://example.com/hook"}
factory:
  theme: 養蜂家のための小さな道具
  max_runs_per_day: 6
