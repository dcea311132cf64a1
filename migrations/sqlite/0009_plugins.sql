-- What each plugin keeps in `cms.storage`.
CREATE TABLE plugin_values (
    plugin TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (plugin, key)
) STRICT;

-- The newest lines that each plugin wrote, or that were written about it.
CREATE TABLE plugin_lines (
    plugin TEXT NOT NULL,
    last_erasure INTEGER NOT NULL,
    at INTEGER NOT NULL,
    level TEXT NOT NULL,
    message TEXT NOT NULL
) STRICT;

CREATE INDEX plugin_lines_by_time ON plugin_lines (plugin, at);
