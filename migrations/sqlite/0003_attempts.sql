-- Recent wrong passwords and codes. `key` is a digest of whose they were; `ends` is in Unix seconds.
CREATE TABLE attempts (
    key TEXT PRIMARY KEY,
    spent INTEGER NOT NULL,
    ends INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE INDEX attempts_by_end ON attempts (ends);
