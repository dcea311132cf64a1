-- The agent panel's conversations. `id` is the actor in the log; times are in Unix milliseconds.
-- A turn runs while `run` is set and `alive_until` is ahead.
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    updated BIGINT NOT NULL,
    run TEXT,
    alive_until BIGINT NOT NULL,
    stopped_run TEXT
);

CREATE INDEX conversations_by_owner ON conversations (owner, updated);

-- `part` is JSON.
CREATE TABLE conversation_parts (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    place BIGINT NOT NULL,
    run TEXT NOT NULL,
    part TEXT NOT NULL,
    PRIMARY KEY (conversation, place)
);
