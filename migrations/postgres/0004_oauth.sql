-- OAuth's clients, codes and tokens. `name` is a SHA-256; `expires` is in Unix seconds.
CREATE TABLE oauth (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    expires BIGINT NOT NULL,
    PRIMARY KEY (kind, name)
);

CREATE INDEX oauth_by_expiry ON oauth (kind, expires);
