-- The lane that a task works for; 0 for a user's task.
ALTER TABLE tasks ADD COLUMN lane INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_by_lane ON tasks (lane, phase, updated);
DROP INDEX tasks_by_state;
CREATE INDEX tasks_by_state ON tasks (state, lane, phase);
ALTER TABLE task_specs ADD COLUMN job TEXT NOT NULL DEFAULT '{}'; -- task.Job

CREATE TABLE factory (
    id   INTEGER PRIMARY KEY CHECK (id = 1),
    data TEXT NOT NULL -- ledger.Factory
) STRICT;

CREATE TABLE candidates (
    position INTEGER PRIMARY KEY,
    status   TEXT NOT NULL,
    data     TEXT NOT NULL -- portfolio.Candidate
) STRICT;

-- The changes to the factory and its candidates that have been made, so that none is made twice.
CREATE TABLE factory_changes (
    key  TEXT PRIMARY KEY,
    note TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE sweeps (
    seq     INTEGER PRIMARY KEY,
    run_id  TEXT NOT NULL UNIQUE,
    started INTEGER NOT NULL,
    ended   INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The fallback log.
CREATE TABLE cycles (
    seq     INTEGER PRIMARY KEY,
    sweep   INTEGER NOT NULL,
    ts      INTEGER NOT NULL,
    lane    INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason  TEXT NOT NULL,
    UNIQUE (task_id, sweep)
) STRICT;
CREATE INDEX cycles_by_verdict ON cycles (verdict);

CREATE TABLE lane_spend (
    day      INTEGER NOT NULL,
    lane     INTEGER NOT NULL,
    runs     INTEGER NOT NULL,
    cost_usd REAL NOT NULL,
    PRIMARY KEY (day, lane)
) STRICT, WITHOUT ROWID;

CREATE TABLE lessons (
    seq       INTEGER PRIMARY KEY,
    task_id   TEXT NOT NULL,
    state     TEXT NOT NULL,
    learnings TEXT NOT NULL, -- a JSON list of strings
    UNIQUE (task_id, learnings)
) STRICT;

CREATE TABLE verifications (
    id      INTEGER PRIMARY KEY,
    ts      INTEGER NOT NULL,
    status  TEXT NOT NULL,
    task_id TEXT NOT NULL,
    data    TEXT NOT NULL -- task.Verification
) STRICT;
CREATE INDEX verifications_by_task ON verifications (task_id);
