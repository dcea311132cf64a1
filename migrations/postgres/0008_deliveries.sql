-- What each webhook has sent or has yet to send. Ids only: a body is made from the log at each attempt, so that erasure
-- and a loss of rights reach it. `part` counts the messages of one event. Times are in Unix milliseconds.
CREATE TABLE deliveries (
    webhook TEXT NOT NULL,
    seq BIGINT NOT NULL,
    part BIGINT NOT NULL,
    topic TEXT NOT NULL,
    document TEXT,
    attempts BIGINT NOT NULL,
    attempted_at BIGINT NOT NULL,
    -- The HTTP status of the last attempt, if it had an answer.
    status BIGINT,
    error TEXT,
    -- Set while another attempt is to come.
    due_at BIGINT,
    PRIMARY KEY (webhook, seq, part)
);

CREATE INDEX deliveries_by_due ON deliveries (webhook, due_at) WHERE due_at IS NOT NULL;
