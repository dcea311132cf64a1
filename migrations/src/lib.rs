//! The database schema, for SQLite and PostgreSQL. A released migration is never edited; a change is a new one.

pub struct Migration {
    pub sqlite: &'static str,
    pub postgres: &'static str,
}

macro_rules! migrations {
    ($($name:literal),+ $(,)?) => {
        &[$(Migration {
            sqlite: include_str!(concat!("../sqlite/", $name, ".sql")),
            postgres: include_str!(concat!("../postgres/", $name, ".sql")),
        }),+]
    };
}

/// In order. A database's schema version is the number of these that it has had.
pub const MIGRATIONS: &[Migration] = migrations![
    "0001_log",
    "0002_presence",
    "0003_attempts",
    "0004_oauth",
    "0005_cursors",
    "0006_conversations",
    "0007_page_views",
    "0008_deliveries",
    "0009_plugins",
    "0010_events_by_tool",
];
