-- Open editors and the questions put to them. Rows live for seconds, and losing them loses nothing.
CREATE TABLE presence (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
