-- Times are Unix milliseconds, and 0 is "never". A column named data holds the JSON of the Go type
-- named beside it.

CREATE TABLE tasks (
    seq          INTEGER PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    title        TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    class        TEXT NOT NULL,
    profile      TEXT NOT NULL,
    priority     TEXT NOT NULL,
    state        TEXT NOT NULL,
    phase        TEXT NOT NULL,
    reason       TEXT NOT NULL DEFAULT '',
    iterations   INTEGER NOT NULL DEFAULT 0,
    budget       INTEGER NOT NULL DEFAULT 0,
    approach_id  TEXT NOT NULL DEFAULT '',
    commit_id    TEXT NOT NULL DEFAULT '',
    merged_as    TEXT NOT NULL DEFAULT '',
    cost_usd     REAL NOT NULL DEFAULT 0,
    run_id       TEXT NOT NULL DEFAULT '',
    added        INTEGER NOT NULL,
    updated      INTEGER NOT NULL,
    ended        INTEGER NOT NULL DEFAULT 0,
    -- While a task is held by `after`: the sum of its predecessors' end times when it last looked.
    held_stamp   INTEGER,
    -- Counts the changes since its files were last exported.
    stale_files  INTEGER NOT NULL DEFAULT 0
) STRICT;
-- Ids that differ only in case would share a folder and a branch on macOS.
CREATE UNIQUE INDEX tasks_by_folded_id ON tasks (id COLLATE NOCASE);
CREATE INDEX tasks_by_phase ON tasks (phase, updated);
CREATE INDEX tasks_by_state ON tasks (state);
CREATE INDEX tasks_by_content ON tasks (content_hash);
CREATE INDEX tasks_unstarted ON tasks (seq) WHERE run_id = '';
CREATE INDEX tasks_held ON tasks (id) WHERE held_stamp IS NOT NULL;
CREATE INDEX tasks_stale ON tasks (id) WHERE stale_files > 0;

-- The large values stand apart, so that listing tasks does not read them.
CREATE TABLE task_specs (
    task_id     TEXT PRIMARY KEY,
    base_commit TEXT NOT NULL,
    data        TEXT NOT NULL -- task.Spec
) STRICT;

CREATE TABLE task_progress (
    task_id  TEXT PRIMARY KEY,
    summary  TEXT NOT NULL,
    learning TEXT NOT NULL,
    data     TEXT NOT NULL -- workflows.Progress
) STRICT;

CREATE TABLE predecessors (
    task_id  TEXT NOT NULL,
    position INTEGER NOT NULL,
    after_id TEXT NOT NULL,
    PRIMARY KEY (task_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE attempts (
    task_id   TEXT NOT NULL,
    iteration INTEGER NOT NULL,
    data      TEXT NOT NULL, -- task.Attempt
    PRIMARY KEY (task_id, iteration)
) STRICT;

CREATE TABLE repair_attempts (
    parent_task_id TEXT NOT NULL,
    iteration      INTEGER NOT NULL,
    reserved       INTEGER NOT NULL,
    status         TEXT NOT NULL, -- 'reserved', or a policy.Settlement
    PRIMARY KEY (parent_task_id, iteration)
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
    seq     INTEGER PRIMARY KEY,
    task_id TEXT NOT NULL,
    key     TEXT NOT NULL,
    type    TEXT NOT NULL,
    ts      INTEGER NOT NULL,
    data    TEXT NOT NULL, -- task.Event
    UNIQUE (task_id, key)
) STRICT;
CREATE INDEX events_by_type ON events (type, seq);

CREATE TABLE pending_approvals (
    task_id TEXT PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    ts      INTEGER NOT NULL,
    data    TEXT NOT NULL -- task.Approval
) STRICT;
CREATE INDEX pending_approvals_by_age ON pending_approvals (ts);

CREATE TABLE failures (
    task_id      TEXT NOT NULL,
    approach_id  TEXT NOT NULL,
    fingerprint  TEXT NOT NULL,
    task_type    TEXT NOT NULL,
    inputs_hash  TEXT NOT NULL,
    failure_kind TEXT NOT NULL,
    goal_hash    TEXT NOT NULL,
    approach     TEXT NOT NULL,
    evidence     TEXT NOT NULL,
    ts           INTEGER NOT NULL,
    filed        INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (task_id, approach_id)
) STRICT;
CREATE INDEX failures_unfiled ON failures (goal_hash) WHERE NOT filed;

CREATE TABLE antipatterns (
    fingerprint     TEXT PRIMARY KEY,
    task_type       TEXT NOT NULL,
    inputs_hash     TEXT NOT NULL,
    failure_kind    TEXT NOT NULL,
    goal_hash       TEXT NOT NULL,
    approach        TEXT NOT NULL,
    sample_evidence TEXT NOT NULL,
    first_seen      INTEGER NOT NULL,
    last_seen       INTEGER NOT NULL,
    count           INTEGER NOT NULL
) STRICT;
CREATE INDEX antipatterns_by_goal ON antipatterns (goal_hash);

-- Every failure that counts: those filed in the registry, and those still to be.
CREATE VIEW sightings AS
SELECT fingerprint, task_type, inputs_hash, failure_kind, goal_hash, approach, sample_evidence, first_seen, last_seen, count
FROM antipatterns
UNION ALL
SELECT fingerprint, task_type, inputs_hash, failure_kind, goal_hash, approach, evidence, ts, ts, 1
FROM failures WHERE NOT filed;

CREATE TABLE antipatterns_archive (
    seq  INTEGER PRIMARY KEY,
    data TEXT NOT NULL -- task.AntiPattern
) STRICT;

CREATE TABLE runs (
    seq     INTEGER PRIMARY KEY,
    task_id TEXT NOT NULL,
    key     TEXT NOT NULL,
    open    INTEGER NOT NULL,
    data    TEXT NOT NULL, -- task.Run
    UNIQUE (task_id, key)
) STRICT;
CREATE INDEX runs_open ON runs (task_id) WHERE open;

CREATE TABLE spend (
    day           INTEGER NOT NULL,
    agent         TEXT NOT NULL,
    runs          INTEGER NOT NULL,
    input_tokens  INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd      REAL NOT NULL,
    PRIMARY KEY (day, agent)
) STRICT, WITHOUT ROWID;

CREATE TABLE agent_health (
    agent TEXT PRIMARY KEY,
    data  TEXT NOT NULL -- policy.Health
) STRICT;

CREATE TABLE locks (
    name    TEXT PRIMARY KEY,
    task_id TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE waiters (
    task_id TEXT PRIMARY KEY,
    data    TEXT NOT NULL -- admission.Request
) STRICT;

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT;
