-- Recent wrong passwords and codes. `key` is a digest of whose they were; `ends` is in Unix seconds.
CREATE TABLE attempts (
    key TEXT PRIMARY KEY,
    spent BIGINT NOT NULL,
    ends BIGINT NOT NULL
);

CREATE INDEX attempts_by_end ON attempts (ends);
