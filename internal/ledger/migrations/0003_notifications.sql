-- How far each receiver of notifications has got. Its address stays in the config.
CREATE TABLE receivers (
    name      TEXT PRIMARY KEY,
    event_seq INTEGER NOT NULL,
    digested  INTEGER NOT NULL
) STRICT;

-- A notification stays for a while after it is sent, so that it is not queued again.
CREATE TABLE notifications (
    seq      INTEGER PRIMARY KEY,
    receiver TEXT NOT NULL,
    id       TEXT NOT NULL,
    queued   INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    due      INTEGER, -- NULL once it is sent or given up
    data     TEXT NOT NULL, -- notify.Notification
    UNIQUE (receiver, id)
) STRICT;
CREATE INDEX notifications_due ON notifications (receiver, due) WHERE due IS NOT NULL;
CREATE INDEX notifications_settled ON notifications (queued) WHERE due IS NULL;
