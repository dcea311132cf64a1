-- How far each follower of the log has got, and a short note of its own. No follower reads at or before the
-- position of the row whose name is empty.
CREATE TABLE cursors (
    name TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    note TEXT NOT NULL
) STRICT, WITHOUT ROWID;
