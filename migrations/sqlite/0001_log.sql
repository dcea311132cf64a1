-- The log. `digest` is set only once a payload has been erased, and is the digest of the original.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    envelope TEXT NOT NULL,
    payload TEXT NOT NULL,
    digest BLOB,
    hash BLOB NOT NULL
) STRICT;

-- Finds the events of one document, actor or run without reading the others.
CREATE TABLE event_keys (
    key INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (key, seq)
) STRICT, WITHOUT ROWID;

-- This also stops INSERT OR REPLACE, which deletes without firing delete triggers.
CREATE TRIGGER events_have_no_gaps BEFORE INSERT ON events
WHEN NEW.seq <> (SELECT coalesce(max(seq), 0) + 1 FROM events)
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER events_are_only_erased BEFORE UPDATE ON events
WHEN NEW.seq <> OLD.seq OR NEW.envelope <> OLD.envelope OR NEW.hash <> OLD.hash
    OR NEW.digest IS NULL OR NEW.digest <> coalesce(OLD.digest, NEW.digest)
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER events_are_not_deleted BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER event_keys_are_not_updated BEFORE UPDATE ON event_keys
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER event_keys_are_not_deleted BEFORE DELETE ON event_keys
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TABLE secrets (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT, WITHOUT ROWID;

-- The first result of each call that had an idempotency key.
CREATE TABLE receipts (
    key TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    result TEXT NOT NULL
) STRICT;
