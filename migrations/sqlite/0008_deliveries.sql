-- What each webhook has sent or has yet to send. Ids only: a body is made from the log at each attempt, so that erasure
-- and a loss of rights reach it. `part` counts the messages of one event. Times are in Unix milliseconds.
CREATE TABLE deliveries (
    webhook TEXT NOT NULL,
    seq INTEGER NOT NULL,
    part INTEGER NOT NULL,
    topic TEXT NOT NULL,
    document TEXT,
    attempts INTEGER NOT NULL,
    attempted_at INTEGER NOT NULL,
    -- The HTTP status of the last attempt, if it had an answer.
    status INTEGER,
    error TEXT,
    -- Set while another attempt is to come.
    due_at INTEGER,
    PRIMARY KEY (webhook, seq, part)
) STRICT, WITHOUT ROWID;

CREATE INDEX deliveries_by_due ON deliveries (webhook, due_at) WHERE due_at IS NOT NULL;
