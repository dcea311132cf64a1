-- The log. `digest` is set only once a payload has been erased, and is the digest of the original.
-- Envelope and payload are text, never jsonb: the chain is over their exact bytes.
CREATE TABLE events (
    seq BIGINT PRIMARY KEY,
    envelope TEXT NOT NULL,
    payload TEXT NOT NULL,
    digest BYTEA,
    hash BYTEA NOT NULL
);

-- Finds the events of one document, actor or run without reading the others.
CREATE TABLE event_keys (
    key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (key, seq)
);

CREATE FUNCTION refuse_log_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the log is append-only';
END $$;

CREATE TRIGGER events_are_only_erased BEFORE UPDATE ON events FOR EACH ROW
WHEN (NEW.seq <> OLD.seq OR NEW.envelope <> OLD.envelope OR NEW.hash <> OLD.hash
    OR NEW.digest IS NULL OR NEW.digest <> coalesce(OLD.digest, NEW.digest))
EXECUTE FUNCTION refuse_log_change();

CREATE TRIGGER events_are_not_deleted BEFORE DELETE OR TRUNCATE ON events
EXECUTE FUNCTION refuse_log_change();

CREATE TRIGGER event_keys_are_not_changed BEFORE UPDATE OR DELETE OR TRUNCATE ON event_keys
EXECUTE FUNCTION refuse_log_change();

CREATE TABLE secrets (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);

-- The first result of each call that had an idempotency key.
CREATE TABLE receipts (
    key TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    result TEXT NOT NULL
);
