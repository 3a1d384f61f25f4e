# Both agents are one shell script. In real use they would be {kind: claude}, {kind: codex}, ...
agents:
  scripted-coder:
    kind: command
    command: [sh, AGENT_SCRIPT]
    family: scripted-a
  scripted-critic:
    kind: command
    command: [sh, AGENT_SCRIPT]
    family: scripted-b
roles:
  executor: {agent: scripted-coder}
  critic: {agent: scripted-critic}
factory:
  theme: Small tools for people who publish on the web
